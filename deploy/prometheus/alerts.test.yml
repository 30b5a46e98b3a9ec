# promtool test rules deploy/prometheus/alerts.test.yml.
rule_files: [alerts.yml]

tests:
  - name: a role is down only when its last instance is
    interval: 1m
    input_series:
      - {series: 'up{job="castline", role="clusterer", instance="c1"}', values: 1 0x20}
      - {series: 'up{job="castline", role="clusterer", instance="c2"}', values: 1x9 0x10}
      - {series: 'up{job="castline", role="gateway", instance="g1"}', values: 1x20}
      - {series: 'up{job="other", instance="o1"}', values: 0x20}
    alert_rule_test:
      - {alertname: CastlineInstanceDown, eval_time: 5m}
      - alertname: CastlineInstanceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: castline, role: clusterer, instance: c1}
            exp_annotations: {summary: The clusterer c1 does not answer.}
      - {alertname: CastlineRoleDown, eval_time: 11m}
      - alertname: CastlineRoleDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, role: clusterer}
            exp_annotations: {summary: No clusterer answers.}

  - name: a role whose targets have vanished is down
    alert_rule_test:
      - alertname: CastlineRoleDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, role: clusterer}
            exp_annotations: {summary: No clusterer answers.}
          - exp_labels: {severity: critical, role: gateway}
            exp_annotations: {summary: No gateway answers.}

  - name: two restarts pass, and a third does not
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="castline", role="worker", instance="w1"}', values: 1x4 2x4 3x4 4x4}
    alert_rule_test:
      - {alertname: CastlineRestarting, eval_time: 14m}
      - alertname: CastlineRestarting
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: castline, role: worker, instance: w1}
            exp_annotations: {summary: The worker w1 keeps restarting.}

  - name: a failed restore fires at once
    interval: 1m
    input_series:
      - {series: 'castline_partitions{state="serving"}', values: 6 6 5}
      - {series: 'castline_partitions{state="failed"}', values: 0 0 1}
    alert_rule_test:
      - {alertname: CastlinePartitionFailed, eval_time: 1m}
      - alertname: CastlinePartitionFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "1 partition(s) could not be restored, and their casts are stopped."}

  - name: a short restore passes, and a long one fires though it moves between pods
    interval: 1m
    input_series:
      - {series: 'castline_partitions{state="restoring", instance="c1"}', values: 6x2 0x6 6x4 0x9}
      - {series: 'castline_partitions{state="restoring", instance="c2"}', values: 0x14 6x9}
    alert_rule_test:
      - {alertname: CastlineRestoreSlow, eval_time: 19m}
      - alertname: CastlineRestoreSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Partitions have been restoring for 10 minutes.}

  - name: lag that drains passes, and lag that stays fires though the partition moves
    interval: 1m
    input_series:
      - {series: 'castline_consumer_lag_messages{partition="0", instance="c1"}', values: 9000-1000x9 0x5}
      - {series: 'castline_consumer_lag_messages{partition="1", instance="c1"}', values: 2000x5 stale}
      - {series: 'castline_consumer_lag_messages{partition="1", instance="c2"}', values: _x5 2000x10}
    alert_rule_test:
      - {alertname: CastlineLagging, eval_time: 7m}
      - alertname: CastlineLagging
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, partition: "1"}
            exp_annotations: {summary: Partition 1 is 2000 messages behind.}

  - name: half a percent of slow shots passes, and five percent does not
    interval: 1m
    input_series:
      - {series: 'castline_shot_latency_seconds_bucket{le="1"}', values: 0+995x20 20850+950x30}
      - {series: 'castline_shot_latency_seconds_bucket{le="5"}', values: 0+1000x51}
      - {series: 'castline_shot_latency_seconds_bucket{le="+Inf"}', values: 0+1000x51}
    alert_rule_test:
      - {alertname: CastlineSlow, eval_time: 30m}
      - alertname: CastlineSlow
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: One shot in a hundred takes over 2 s to be committed.}

  - name: one failed commit passes, and a run of them does not
    interval: 1m
    input_series:
      - {series: castline_commit_failures_total, values: 0 1x18 2+1x15}
    alert_rule_test:
      - {alertname: CastlineCommitsFailing, eval_time: 3m}
      - {alertname: CastlineCommitsFailing, eval_time: 12m}
      - alertname: CastlineCommitsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Commits to Kafka have kept failing for 10 minutes.}

  - name: a single dead letter fires, and clears by itself
    interval: 1m
    input_series:
      - {series: 'castline_dead_letters_total{reason="invalid"}', values: 0x30}
      - {series: 'castline_dead_letters_total{reason="refused"}', values: 0x4 1x25}
    alert_rule_test:
      - alertname: CastlineDeadLetters
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, reason: refused}
            exp_annotations: {summary: Messages went to the dead letters as refused.}
      - {alertname: CastlineDeadLetters, eval_time: 25m}

  - name: a gateway that reads the history in time passes
    interval: 1m
    input_series:
      - {series: 'castline_gateway_lag_messages{instance="g1"}', values: 80000-10000x8 0x5}
      - {series: 'castline_gateway_lag_messages{instance="g2"}', values: 5000x14}
      - {series: 'castline_archive_fold_seconds_count{instance="g1"}', values: 1+9x14}
      - {series: 'castline_archive_fold_seconds_count{instance="g2"}', values: 1+9x14}
    alert_rule_test:
      - {alertname: CastlineGatewayBehind, eval_time: 5m}
      - alertname: CastlineGatewayBehind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: g2}
            exp_annotations: {summary: The gateway g2 is 5000 messages behind.}

  - name: a stream is stalled only if no gateway hears it
    interval: 1m
    input_series:
      - {series: 'castline_stream_last_shot_age_seconds{cast="tv", stream="news", instance="g1"}', values: 2x10}
      - {series: 'castline_stream_last_shot_age_seconds{cast="tv", stream="news", instance="g2"}', values: 0+60x10}
      - {series: 'castline_stream_last_shot_age_seconds{cast="tv", stream="sport", instance="g1"}', values: 0+60x10}
      - {series: 'castline_stream_last_shot_age_seconds{cast="tv", stream="sport", instance="g2"}', values: 0+60x10}
    alert_rule_test:
      - {alertname: CastlineStreamStalled, eval_time: 5m}
      - alertname: CastlineStreamStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, cast: tv, stream: sport}
            exp_annotations: {summary: No shot of sport for 6m 0s.}

  - name: a source that was removed is not stalled, unlike one that is down, has moved, or went with its worker
    interval: 1m
    input_series:
      - {series: 'up{job="castline", role="worker", instance="w1"}', values: 1x30}
      - {series: 'up{job="castline", role="worker", instance="w2"}', values: 1x20 0x9}
      - {series: 'up{job="castline", role="worker", instance="w3"}', values: 1 1 stale}
      - {series: 'castline_worker_source_up{stream="removed", instance="w1"}', values: 1 0 stale}
      - {series: 'castline_worker_source_up{stream="moved", instance="w1"}', values: 1 1 stale}
      - {series: 'castline_worker_source_up{stream="moved", instance="w2"}', values: _ _ 0x18 stale}
      - {series: 'castline_worker_source_up{stream="lost", instance="w3"}', values: 1 1 stale}
      - {series: 'castline_stream_last_shot_age_seconds{cast="tv", stream="removed"}', values: 0+60x20 stale}
      - {series: 'castline_stream_last_shot_age_seconds{cast="tv", stream="moved"}', values: 0+60x30}
      - {series: 'castline_stream_last_shot_age_seconds{cast="tv", stream="lost"}', values: 0+60x20 stale}
    alert_rule_test:
      - alertname: CastlineStreamStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cast: tv, stream: moved}
            exp_annotations: {summary: No shot of moved for 15m 0s.}
          - exp_labels: {severity: warning, cast: tv, stream: lost}
            exp_annotations: {summary: No shot of lost for 15m 0s.}
      - alertname: CastlineStreamStalled
        eval_time: 28m
        exp_alerts:
          - exp_labels: {severity: warning, cast: tv, stream: moved}
            exp_annotations: {summary: No shot of moved for 28m 0s.}

  - name: a sources file that is mended at once passes
    interval: 1m
    input_series:
      - {series: 'castline_worker_sources_file_bad{instance="w1"}', values: 0 1 0 1x5}
    alert_rule_test:
      - {alertname: CastlineSourcesFileBad, eval_time: 4m}
      - alertname: CastlineSourcesFileBad
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: w1}
            exp_annotations: {summary: "The worker w1 refuses its sources file, and keeps the last good one."}

  - name: sends that fail for a moment pass
    interval: 1m
    input_series:
      - {series: 'castline_send_failures_total{role="worker", instance="w1"}', values: 0 3x14}
      - {series: 'castline_send_failures_total{role="worker", instance="w2"}', values: 0+2x15}
    alert_rule_test:
      - {alertname: CastlineSendsFailing, eval_time: 3m}
      - alertname: CastlineSendsFailing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, role: worker, instance: w2}
            exp_annotations: {summary: The worker w2 cannot hand its shots to Kafka.}

  - name: a loss that was found before the first scrape is told for an hour
    interval: 1m
    input_series:
      - {series: 'castline_lost_messages_total{instance="c1"}', values: 30x70}
      - {series: 'castline_lost_messages_total{instance="c2"}', values: 0x70}
    alert_rule_test:
      - alertname: CastlineMessagesLost
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, instance: c1}
            exp_annotations: {summary: Kafka no longer had 30 messages that it had taken.}
      - {alertname: CastlineMessagesLost, eval_time: 65m}

  - name: gateways that share an archive raise one alert, though they come and go
    interval: 1m
    input_series:
      - {series: 'castline_gateway_lag_messages{instance="g1"}', values: 5000x5 stale}
      - {series: 'castline_gateway_lag_messages{instance="g2"}', values: _x5 5000x9}
      - {series: 'castline_gateway_lag_messages{instance="g3"}', values: _x5 4990x9}
      - {series: 'castline_archive_fold_seconds_count{instance="g1"}', values: 0x5 stale}
      - {series: 'castline_archive_fold_seconds_count{instance="g2"}', values: _x5 0x9}
      - {series: 'castline_archive_fold_seconds_count{instance="g3"}', values: _x5 0x9}
    alert_rule_test:
      - {alertname: CastlineGatewayBehind, eval_time: 9m}
      - alertname: CastlineGatewayBehind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The archive is 5000 messages behind.}

  - name: gateways that fold for themselves need no archiver, even while one of them starts
    interval: 1m
    input_series:
      - {series: 'up{job="castline", role="clusterer", instance="c1"}', values: 1x10}
      - {series: 'up{job="castline", role="gateway", instance="g1"}', values: 1x10}
      - {series: 'castline_archive_fold_seconds_count{role="clusterer", instance="c1"}', values: 0x10}
      - {series: 'castline_archive_fold_seconds_count{role="gateway", instance="g1"}', values: 24x10}
      - {series: 'castline_archive_fold_seconds_count{role="gateway", instance="g2"}', values: 0x10}
    alert_rule_test:
      - {alertname: CastlineRoleDown, eval_time: 10m}

  - name: gateways on a database miss an archiver whose target has vanished
    interval: 1m
    input_series:
      - {series: 'up{job="castline", role="clusterer", instance="c1"}', values: 1x10}
      - {series: 'up{job="castline", role="gateway", instance="g1"}', values: 1x10}
      - {series: 'up{job="castline", role="archiver", instance="a1"}', values: 1x4 stale}
      - {series: 'up{job="castline", role="directory", instance="d1"}', values: 1x10}
      - {series: 'castline_archive_fold_seconds_count{role="gateway", instance="g1"}', values: 0x10}
    alert_rule_test:
      - {alertname: CastlineRoleDown, eval_time: 6m}
      - alertname: CastlineRoleDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, role: archiver}
            exp_annotations: {summary: No archiver answers.}

  - name: a site's first archiver is missed while the old gateways still serve
    interval: 1m
    input_series:
      - {series: 'up{job="castline", role="clusterer", instance="c1"}', values: 1x10}
      - {series: 'up{job="castline", role="gateway", instance="g1"}', values: 1x10}
      - {series: 'up{job="castline", role="archiver", instance="a1"}', values: 0x10}
      - {series: 'castline_archive_fold_seconds_count{role="gateway", instance="g1"}', values: 24x10}
    alert_rule_test:
      - alertname: CastlineRoleDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, role: archiver}
            exp_annotations: {summary: No archiver answers.}

  - name: a failover of the database passes, and an outage does not
    interval: 1m
    input_series:
      - {series: 'castline_gateway_archive_up{role="gateway", instance="g1"}', values: 1 0 1x3 0x5}
      - {series: 'castline_gateway_archive_up{role="clusterer", instance="c1"}', values: 0x11}
      - {series: 'castline_archive_failures_total{role="archiver", instance="a1"}', values: 0 20x4 40+20x10}
    alert_rule_test:
      - {alertname: CastlineArchiveUnreadable, eval_time: 3m}
      - alertname: CastlineArchiveUnreadable
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, role: gateway, instance: g1}
            exp_annotations: {summary: The gateway g1 cannot read the archive's database.}
      - {alertname: CastlineArchiveWritesFailing, eval_time: 8m}
      - alertname: CastlineArchiveWritesFailing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, role: archiver, instance: a1}
            exp_annotations: {summary: The archiver a1 cannot write to the archive.}

  - name: gateways on a database miss the directory, but not while it is replaced
    interval: 1m
    input_series:
      - {series: 'up{job="castline", role="clusterer", instance="c1"}', values: 1x10}
      - {series: 'up{job="castline", role="gateway", instance="g1"}', values: 1x10}
      - {series: 'up{job="castline", role="archiver", instance="a1"}', values: 1x10}
      - {series: 'up{job="castline", role="directory", instance="d1"}', values: 1 1 stale}
      - {series: 'up{job="castline", role="directory", instance="d2"}', values: _x3 1 1 stale}
      - {series: 'castline_archive_fold_seconds_count{role="gateway", instance="g1"}', values: 0x10}
    alert_rule_test:
      - {alertname: CastlineRoleDown, eval_time: 4m}
      - alertname: CastlineRoleDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, role: directory}
            exp_annotations: {summary: No directory answers.}

  - name: the directory may catch up after a restart, and may not stay behind
    interval: 1m
    input_series:
      - {series: 'castline_directory_lag_seconds{role="directory", instance="d1"}', values: 0 90 40 0 120x6}
    alert_rule_test:
      - {alertname: CastlineDirectoryBehind, eval_time: 8m}
      - alertname: CastlineDirectoryBehind
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, role: directory, instance: d1}
            exp_annotations: {summary: The directory on d1 is 2m 0s behind.}

  - name: a receiver's restart passes, and its outage does not
    interval: 1m
    input_series:
      - {series: 'castline_webhook_lag_seconds{webhook="desk"}', values: 0 60 120 0+60x10}
      - {series: 'castline_webhook_lag_seconds{webhook="sport"}', values: 0x13}
      - {series: 'castline_webhook_abandoned_total{webhook="desk"}', values: 0x10 1x2}
    alert_rule_test:
      - {alertname: CastlineWebhookBehind, eval_time: 8m}
      - alertname: CastlineWebhookBehind
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, webhook: desk}
            exp_annotations: {summary: An alert has waited 6m 0s for the webhook desk.}
      - {alertname: CastlineWebhookAbandoned, eval_time: 10m}
      - alertname: CastlineWebhookAbandoned
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, webhook: desk}
            exp_annotations: {summary: Alerts for the webhook desk were given up.}
