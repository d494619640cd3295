apiVersion: 1

datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      # Grafana derives its steps from this. It must be Prometheus's scrape_interval.
      timeInterval: 15s
      # With these, variables use the label API, and not a list of every series.
      prometheusType: Prometheus
      prometheusVersion: 2.50.0
