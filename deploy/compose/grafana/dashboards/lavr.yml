apiVersion: 1
providers:
  - name: lavr
    folder: LAVR
    type: file
    options:
      path: /etc/grafana/lavr
