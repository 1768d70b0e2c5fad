apiVersion: 1

groups:
  - orgId: 1
    name: Demo
    folder: Zero Row
    interval: 1m
    rules:
      - uid: zerorow-too-warm
        title: Too warm
        condition: B
        for: 5m
        noDataState: NoData
        execErrState: Error
        annotations:
          summary: '{{ .Labels.datapoint }} is above 27 °C'
        data:
          - refId: A
            datasourceUid: zerorow
            relativeTimeRange: { from: 600, to: 0 }
            model:
              refId: A
              queryType: latest
              zone: campus/a
              datapointType: temperature
              maxAge: 1h
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator: { type: gt, params: [27] }

      - uid: zerorow-sensor-silent
        title: Sensor silent
        condition: B
        for: 0s
        noDataState: NoData
        execErrState: Error
        annotations:
          summary: '{{ .Labels.datapoint }} has been silent for longer than its watchdog allows'
        data:
          - refId: A
            datasourceUid: zerorow
            relativeTimeRange: { from: 600, to: 0 }
            model:
              refId: A
              queryType: latest
              zone: campus/a
              show: overdue
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator: { type: gt, params: [0] }

      - uid: zerorow-vehicle-in-fence
        title: Vehicle in the fence
        condition: B
        for: 0s
        noDataState: OK
        execErrState: Error
        annotations:
          summary: '{{ .Labels.vehicle }} was within 800 m of the depot in the last 10 minutes'
        data:
          - refId: A
            datasourceUid: zerorow
            relativeTimeRange: { from: 600, to: 0 }
            model:
              refId: A
              queryType: features
              layer: fleet
              filter: S_DWITHIN(geom, POINT(16.37 48.2), 800)
              format: number
              by: [vehicle]
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator: { type: gt, params: [0] }
