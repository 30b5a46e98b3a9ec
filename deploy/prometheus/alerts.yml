# docs/operations/runbook.md has a section for each alert. Targets need the labels job="castline" and role.
groups:
  - name: castline-processes
    rules:
      - alert: CastlineRoleDown
        # A site needs an archiver if it has one among its targets, or if its gateways fold nothing themselves.
        # The same goes for the directory.
        expr: |
          label_replace(absent(up{job="castline", role="clusterer"} == 1), "role", "clusterer", "", "")
            or label_replace(absent(up{job="castline", role="gateway"} == 1), "role", "gateway", "", "")
            or label_replace(absent(up{job="castline", role="archiver"} == 1), "role", "archiver", "", "")
              and on () (up{job="castline", role="archiver"} or max(castline_archive_fold_seconds_count{role="gateway"}) == 0)
            or label_replace(absent(up{job="castline", role="directory"} == 1), "role", "directory", "", "")
              and on () (up{job="castline", role="directory"} or max(castline_archive_fold_seconds_count{role="gateway"}) == 0)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No {{ $labels.role }} answers."}

      - alert: CastlineInstanceDown
        expr: up{job="castline"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.role }} {{ $labels.instance }} does not answer."}

      - alert: CastlineRestarting
        expr: changes(process_start_time_seconds{job="castline"}[30m]) >= 3
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.role }} {{ $labels.instance }} keeps restarting."}

      - alert: CastlineSendsFailing
        expr: increase(castline_send_failures_total[2m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.role }} {{ $labels.instance }} cannot hand its shots to Kafka."}

      - alert: CastlineSourcesFileBad
        expr: castline_worker_sources_file_bad == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "The worker {{ $labels.instance }} refuses its sources file, and keeps the last good one."}

  - name: castline-clusterers
    rules:
      - alert: CastlinePartitionFailed
        expr: sum(castline_partitions{state="failed"}) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $value }} partition(s) could not be restored, and their casts are stopped."}

      - alert: CastlineRestoreSlow
        expr: sum(castline_partitions{state="restoring"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Partitions have been restoring for 10 minutes."}

      - alert: CastlineLagging
        expr: max by (partition) (castline_consumer_lag_messages) > 1000
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Partition {{ $labels.partition }} is {{ $value }} messages behind."}

      - alert: CastlineSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(castline_shot_latency_seconds_bucket[5m]))) > 2
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "One shot in a hundred takes over 2 s to be committed."}

      - alert: CastlineCommitsFailing
        # A rebalance may cost one commit, which leaves this window before the wait is over.
        expr: sum(increase(castline_commit_failures_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "Commits to Kafka have kept failing for 10 minutes."}

      - alert: CastlineDeadLetters
        expr: sum by (reason) (increase(castline_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Messages went to the dead letters as {{ $labels.reason }}."}

      - alert: CastlineMessagesLost
        # The loss is found as a process starts, before its first scrape, so there may be no increase to see.
        expr: castline_lost_messages_total > 0 unless castline_lost_messages_total offset 1h == castline_lost_messages_total
        labels: {severity: critical}
        annotations: {summary: "Kafka no longer had {{ $value }} messages that it had taken."}

  - name: castline-archive
    rules:
      - alert: CastlineArchiveUnreadable
        # The other roles serve this gauge too, always at 0.
        expr: castline_gateway_archive_up{role="gateway"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The gateway {{ $labels.instance }} cannot read the archive's database."}

      - alert: CastlineArchiveWritesFailing
        expr: increase(castline_archive_failures_total[2m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.role }} {{ $labels.instance }} cannot write to the archive."}

  - name: castline-directory
    rules:
      - alert: CastlineDirectoryBehind
        expr: castline_directory_lag_seconds > 30
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The directory on {{ $labels.instance }} is {{ $value | humanizeDuration }} behind."}

      - alert: CastlineWebhookBehind
        # The gauge is an age, so the threshold is the wait. By then the first five retries have failed.
        expr: max by (webhook) (castline_webhook_lag_seconds) > 300
        labels: {severity: critical}
        annotations: {summary: "An alert has waited {{ $value | humanizeDuration }} for the webhook {{ $labels.webhook }}."}

      - alert: CastlineWebhookAbandoned
        expr: sum by (webhook) (increase(castline_webhook_abandoned_total[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "Alerts for the webhook {{ $labels.webhook }} were given up."}

  - name: castline-gateways
    rules:
      - alert: CastlineGatewayBehind
        # Gateways that fold nothing share one archive, so they raise one alert between them.
        expr: |
          (castline_gateway_lag_messages > 1000 unless on (instance) castline_archive_fold_seconds_count == 0)
            or max(castline_gateway_lag_messages > 1000 and on (instance) castline_archive_fold_seconds_count == 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The {{ if $labels.instance }}gateway {{ $labels.instance }}{{ else }}archive{{ end }}
            is {{ $value }} messages behind.

      - alert: CastlineStreamStalled
        # A source that a running worker has let go, and that no other has taken, was removed or has ended. While a
        # worker is down, it may have been meant for that one.
        expr: |
          min by (cast, stream) (castline_stream_last_shot_age_seconds) > 120
            unless on (stream) (
              (last_over_time(castline_worker_source_up[1d]) and on (instance) up{job="castline"} == 1)
                unless on (stream) castline_worker_source_up
                unless on () up{job="castline", role="worker"} == 0
            )
        for: 3m
        labels: {severity: warning}
        annotations: {summary: "No shot of {{ $labels.stream }} for {{ $value | humanizeDuration }}."}
