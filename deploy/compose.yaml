# Castline, Kafka, PostgreSQL, SeaweedFS, Prometheus and Grafana on one machine.
# Run deploy/make-secrets first: see docs/operations/deployment.md.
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

x-media: &media # Each role's user and keys are in its env_file.
  CASTLINE_MEDIA: s3://castline/media
  AWS_ENDPOINT: http://s3:8333
  AWS_ALLOW_HTTP: "true"

x-archive: &archive
  <<: *media
  CASTLINE_DATABASE: postgresql://postgres/castline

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

  postgres:
    image: postgres:15
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password, archiver.env, gateway.env]
    volumes:
      - ./postgres/roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro # Run once, when the volume is empty.
      - postgres:/var/lib/postgresql/data
    networks: [archive]
    shm_size: 256m
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres] # It listens there only once it is set up.
      interval: 10s
      start_period: 2m
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging

  s3:
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1 # Its master, volume server and filer ask for no keys, so only S3 listens beyond the container.
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=256
      - -volume.max=0 # As many as the disk holds.
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -s3.config=/run/secrets/s3.json
    secrets: [s3.json]
    volumes: ["s3:/data"]
    networks: [archive, media]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 10s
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

  archiver:
    <<: *castline
    command: [serve, --role, archiver]
    environment:
      <<: [*settings, *archive]
      CASTLINE_FACE_DAYS: ${CASTLINE_FACE_DAYS:-}
      CASTLINE_RECORD_DAYS: ${CASTLINE_RECORD_DAYS:-}
      CASTLINE_LOG_DAYS: ${CASTLINE_LOG_DAYS:-}
    env_file: [secrets/archiver.env]
    depends_on:
      topics: {condition: service_completed_successfully}
      postgres: {condition: service_healthy}
      s3: {condition: service_healthy}
    networks: [default, archive]
    tmpfs: [/tmp]

  directory:
    <<: *castline
    container_name: castline-directory # Rules out --scale, since a second would take no work off the first.
    command: [serve, --role, directory]
    environment:
      <<: [*settings, *archive]
      CASTLINE_FACE_DAYS: ${CASTLINE_FACE_DAYS:-}
      CASTLINE_WEBHOOKS: /run/secrets/webhooks.toml
    env_file: [secrets/archiver.env]
    secrets: [webhooks.toml]
    depends_on:
      archiver: {condition: service_started}
    networks: [default, archive] # The default one leads to the webhooks.
    tmpfs: [/tmp]

  gateway:
    <<: *castline
    command: [serve, --role, gateway]
    environment:
      <<: [*settings, *archive]
      CASTLINE_TOKENS: /run/secrets/tokens.toml
      CASTLINE_ACCEPT_NAMES: ${CASTLINE_ACCEPT_NAMES:-} # Empty, it accepts no names.
    env_file: [secrets/gateway.env]
    secrets: [tokens.toml]
    volumes: ["./media:/media:ro"] # Clips are cut from the files that the worker read.
    networks: [default, archive]
    tmpfs: [/tmp]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *castline
    profiles: [worker]
    container_name: castline-worker # Rules out --scale, which would give every source a second owner.
    command: [worker, --sources, /etc/castline/sources]
    environment:
      <<: [*settings, *media]
    env_file: [secrets/worker.env]
    volumes:
      - ./secrets/sources:/etc/castline/sources:ro # The folder, since a mounted file would miss an editor's new one.
      - ./media:/media:ro
    networks: [default, media]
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
  webhooks.toml: {file: secrets/webhooks.toml}
  grafana-password: {file: secrets/grafana-password}
  postgres-password: {file: secrets/postgres-password}
  archiver.env: {file: secrets/archiver.env}
  gateway.env: {file: secrets/gateway.env}
  s3.json: {file: secrets/s3.json}

networks:
  archive: {internal: true} # Out of the worker's reach, since a playlist can name any address.
  media: {internal: true} # The worker's way to S3 alone.

volumes:
  kafka:
  postgres:
  s3:
  prometheus:
  grafana:
