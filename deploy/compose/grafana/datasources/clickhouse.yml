apiVersion: 1
datasources:
  - name: LAVR
    uid: lavr-clickhouse
    type: grafana-clickhouse-datasource
    isDefault: true
    jsonData:
      host: clickhouse
      port: 9000
      protocol: native
      username: grafana
      defaultDatabase: lavr
    secureJsonData:
      password: $GRAFANA_PASSWORD
