global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: castline
    # A service's name resolves to all its containers, so `--scale clusterer=3` needs no change here.
    dns_sd_configs:
      - {names: [archiver, clusterer, directory, gateway, worker], type: A, port: 8080}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: role}
