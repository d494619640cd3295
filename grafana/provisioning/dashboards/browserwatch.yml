apiVersion: 1

providers:
  - name: browserwatch
    type: file
    options:
      path: /etc/grafana/dashboards
