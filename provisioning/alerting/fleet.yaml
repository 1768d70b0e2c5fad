apiVersion: 1

groups:
  - orgId: 1
    name: Fleet
    folder: Zero Row
    interval: 1m
    rules:
      - uid: zerorow-van-standing
        title: Van has stood too long
        condition: B
        for: 0s
        noDataState: OK
        execErrState: Error
        annotations:
          summary: '{{ .Labels.vehicle }} has not moved for over 30 minutes'
        data:
          - refId: A
            datasourceUid: zerorow
            relativeTimeRange: { from: 3600, to: 0 }
            model:
              refId: A
              queryType: features
              layer: fleet
              format: stops
              current: true
              aggregate: max
              by: [vehicle]
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator: { type: gt, params: [1800] }
