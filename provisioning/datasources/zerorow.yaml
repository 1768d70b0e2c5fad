apiVersion: 1

datasources:
  - name: Zero Row
    uid: zerorow
    type: zerorow-cassandra-datasource
    access: proxy
    isDefault: true
    editable: true
    jsonData:
      hosts: [cassandra:9042]
      allowWrites: true
