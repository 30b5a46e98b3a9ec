# Castline, Kafka, Prometheus and Grafana on one machine. Run deploy/make-secrets first: see docs/deployment.md.
name: castline

x-logging: &logging
  driver: local # Rotates by itself.

x-castline: &castline
  image: castline
  pull_policy: never # `topics` builds it for all.
  environment: &settings
    CASTLINE_KAFKA: kafka:9092
    CASTLINE_RETENTION_DAYS: ${CASTLINE_RETENTION_DAYS:-30}
  depends_on:
    topics: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/readyz')"]
    interval: 10s
    start_period: 5m
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 45s
  logging: *logging

services:
  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      # The defaults want three brokers; with them, no group could form and no transaction could start.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]
      interval: 30s
      timeout: 20s
      start_period: 2m
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging

  topics:
    <<: *castline
    build: {context: .., dockerfile: deploy/Dockerfile, target: service}
    command: [topics, --replication, "1"]
    depends_on:
      kafka: {condition: service_healthy}
    healthcheck: {disable: true}
    tmpfs: [/tmp]
    restart: "no"

  clusterer:
    <<: *castline
    command: [serve, --role, clusterer]
    tmpfs: [/tmp]

  gateway:
    <<: *castline
    command: [serve, --role, gateway]
    environment:
      <<: *settings
      CASTLINE_TOKENS: /run/secrets/tokens.toml
    secrets: [tokens.toml]
    volumes: [/tmp] # The view may outgrow memory.
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *castline
    profiles: [worker]
    container_name: castline-worker # Rules out --scale, which would give every source a second owner.
    command: [worker, --sources, /run/secrets/sources.txt]
    secrets: [sources.txt]
    volumes: ["./media:/media:ro"]
    tmpfs: [/tmp]

  prometheus:
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/castline/compose.yml, --storage.tsdb.path=/prometheus]
    volumes: ["./prometheus:/etc/castline:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped
    logging: *logging

  grafana:
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/castline/dashboard.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    secrets: [grafana-password]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/castline.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/castline.yml:ro
      - ./grafana/dashboard.json:/etc/castline/dashboard.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped
    logging: *logging

secrets:
  tokens.toml: {file: secrets/tokens.toml}
  sources.txt: {file: secrets/sources.txt}
  grafana-password: {file: secrets/grafana-password}

volumes:
  kafka:
  prometheus:
  grafana:
