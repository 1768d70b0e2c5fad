apiVersion: 1

providers:
  - name: Zero Row
    folder: Zero Row
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
