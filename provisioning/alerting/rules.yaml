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

      - uid: zerorow-device-silent
        title: Device silent
        condition: B
        for: 0s
        noDataState: NoData
        execErrState: Error
        annotations:
          summary: '{{ .Labels.entity_id_name }} has sent no status for an hour'
        data:
          - refId: A
            datasourceUid: zerorow
            relativeTimeRange: { from: 600, to: 0 }
            model:
              refId: A
              queryType: latest
              show: overdue
              longerThan: 1h
              table:
                keyspace: thingsboard
                name: ts_kv_cf
                time: { ts: ms }
                bucket: { partition: ms }
                every: 1mo
                values: [str_v]
                text: true
                where: { entity_type: DEVICE, entity_id: '*', key: status }
                latest: { name: ts_kv_latest_cf }
                names:
                  entity_id:
                    5f0c1a11-8b2e-11ef-9a41-0242ac120002: Intake pump
                    5f0c1a12-8b2e-11ef-9a41-0242ac120002: Booster pump
                    5f0c1a13-8b2e-11ef-9a41-0242ac120002: Sludge pump
                    5f0c1a14-8b2e-11ef-9a41-0242ac120002: Storm pump
          - refId: B
            datasourceUid: __expr__
            model:
              refId: B
              type: threshold
              expression: A
              conditions:
                - evaluator: { type: gt, params: [0] }
