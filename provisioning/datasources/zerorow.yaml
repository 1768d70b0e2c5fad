apiVersion: 1

datasources:
  - name: Zero Row
    uid: zerorow
    type: zerorow-cassandra-datasource
    access: proxy
    isDefault: true
    editable: true
    url: cassandra:9042
    jsonData:
      allowWrites: true
