<clickhouse>
  <profiles>
    <dashboards>
      <!-- 2, not 1: Grafana's plugin sets max_execution_time on every query. -->
      <readonly>2</readonly>
    </dashboards>
  </profiles>
  <users>
    <!-- It has no password, so it is for use inside the container alone. -->
    <default>
      <networks replace="replace"><ip>127.0.0.1</ip><ip>::1</ip></networks>
    </default>
    <monitor>
      <password from_env="MONITOR_PASSWORD"/>
      <networks><ip>::/0</ip></networks>
      <profile>default</profile>
      <grants>
        <query>GRANT ALL ON lavr.*</query>
        <query>GRANT ALL ON lavr_private.*</query>
        <query>GRANT TABLE ENGINE ON MergeTree</query>
        <query>GRANT TABLE ENGINE ON ReplacingMergeTree</query>
      </grants>
    </monitor>
    <!-- lavr_private holds the key that user ids are hashed with. -->
    <grafana>
      <password from_env="GRAFANA_PASSWORD"/>
      <networks><ip>::/0</ip></networks>
      <profile>dashboards</profile>
      <grants>
        <query>GRANT SELECT ON lavr.*</query>
      </grants>
    </grafana>
  </users>
</clickhouse>
