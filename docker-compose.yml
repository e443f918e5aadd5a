# The whole stack on one machine: `docker compose --profile demo up --build`. docs/compose.md describes it.
# Nothing here asks for a login, so every published port is on 127.0.0.1. ClickHouse publishes none.
name: lavr

x-clickhouse-password: &clickhouse-password ${LAVR_CLICKHOUSE_PASSWORD:-monitor-inside-compose}
x-grafana-password: &grafana-password ${GRAFANA_CLICKHOUSE_PASSWORD:-grafana-inside-compose}
x-kafka-image: &kafka-image apache/kafka:4.2.0
x-probe: &probe
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 60s
x-lavr: &lavr
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  kafka:
    image: *kafka-image
    restart: unless-stopped
    ports: ["127.0.0.1:9092:19092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: STACK
      KAFKA_LISTENERS: STACK://:9092,HOST://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: STACK://kafka:9092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: STACK:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      <<: *probe
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/9092"]

  # The monitor never creates the topics that it reads.
  topics:
    image: *kafka-image
    depends_on:
      kafka: {condition: service_healthy}
    command:
      - sh
      - -ec
      - |
        create="/opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --create --if-not-exists"
        $$create --topic asr.events --partitions 4
        $$create --topic user.settings --config cleanup.policy=compact

  clickhouse:
    image: clickhouse:26.3
    restart: unless-stopped
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./deploy/compose/clickhouse-users.xml:/etc/clickhouse-server/users.d/lavr.xml:ro
    environment:
      CLICKHOUSE_SKIP_USER_SETUP: 1 # the mounted file has the users
      MONITOR_PASSWORD: *clickhouse-password
      GRAFANA_PASSWORD: *grafana-password
    ulimits:
      nofile: 262144
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8123/ping"]

  monitor:
    <<: *lavr
    restart: unless-stopped
    depends_on:
      topics: {condition: service_completed_successfully}
      clickhouse: {condition: service_healthy}
      alertmanager: {condition: service_healthy}
    command: [run, --no-token]
    ports: ["127.0.0.1:8686:8686"]
    environment:
      LAVR_KAFKA: kafka:9092
      LAVR_CLICKHOUSE: http://monitor@clickhouse:8123/lavr
      LAVR_CLICKHOUSE_PASSWORD: *clickhouse-password
      LAVR_ALERTMANAGER: http://alertmanager:9093
      LAVR_PUBLIC_URL: http://127.0.0.1:8686
      LAVR_LISTEN: 0.0.0.0:8686
      LAVR_LABELS: platform
      LAVR_TOKEN: # if you set it, the page and the API ask for it
    stop_grace_period: 30s
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8686/readyz')"]

  demo:
    <<: *lavr
    profiles: [demo]
    depends_on:
      monitor: {condition: service_healthy}
    command: [demo, --feed-kafka, "kafka:9092"]
    init: true

  grafana:
    image: grafana/grafana:13.2.4
    restart: unless-stopped
    depends_on:
      clickhouse: {condition: service_healthy}
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ./deploy/compose/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/compose/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./dashboards:/etc/grafana/lavr:ro
    environment:
      GRAFANA_PASSWORD: *grafana-password
      GF_PLUGINS_PREINSTALL_SYNC: grafana-clickhouse-datasource@4.22.1
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/lavr/overview.json
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - prometheus:/prometheus
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/prometheus-rules.yml:/etc/prometheus/prometheus-rules.yml:ro
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  alertmanager:
    image: prom/alertmanager:v0.34.0
    restart: unless-stopped
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - alertmanager:/alertmanager
      - ./deploy/compose/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9093/-/ready"]

volumes:
  kafka:
  clickhouse:
  grafana:
  prometheus:
  alertmanager:
