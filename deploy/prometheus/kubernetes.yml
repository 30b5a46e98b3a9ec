# To merge into a cluster's own Prometheus, whose service account must be allowed to list and watch the pods.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: castline
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [castline]}
        selectors: [{role: pod, label: app.kubernetes.io/name=castline}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: http, action: keep}
      - {source_labels: [__meta_kubernetes_pod_phase], regex: Succeeded|Failed, action: drop}
      - {source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], target_label: role}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
