rule_files: [../../../docs/deploy/prometheus-rules.yaml]
tests:
  - name: a slow provider is not blamed on the engine, nor on another model
    interval: 1m
    input_series:
      - {series: 'countersign_first_frame_seconds_count{model="slow",region="eu",size="small",part="provider"}', values: 0+100x20}
      - {series: 'countersign_first_frame_seconds_bucket{model="slow",region="eu",size="small",part="provider",le="2"}', values: 0+50x20}
      - {series: 'countersign_first_frame_seconds_count{model="slow",region="eu",size="small",part="engine"}', values: 0+100x20}
      - {series: 'countersign_first_frame_seconds_bucket{model="slow",region="eu",size="small",part="engine",le="2"}', values: 0+100x20}
      - {series: 'countersign_first_frame_seconds_count{model="fast",region="eu",size="small",part="provider"}', values: 0+100x20}
      - {series: 'countersign_first_frame_seconds_bucket{model="fast",region="eu",size="small",part="provider",le="2"}', values: 0+95x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: CountersignObjectiveBurningFast
        exp_alerts:
          - exp_labels: {severity: page, objective: first_frame, model: slow, region: eu, size: small, part: provider}
            exp_annotations: {summary: "first_frame (provider) for slow has used 2% of a month's misses in an hour."}

  - name: admissions miss fast, and the ledger slowly, with bounds as Prometheus 3 writes them
    interval: 1m
    input_series:
      - {series: 'countersign_admission_seconds_count{model="m",code="OK"}', values: 0+1000x90}
      - {series: 'countersign_admission_seconds_bucket{model="m",code="OK",le="0.1"}', values: 0+950x20 20000+1000x69}
      - {series: 'countersign_ledger_lag_seconds_count{model="m",size="large"}', values: 0+1000x90}
      - {series: 'countersign_ledger_lag_seconds_bucket{model="m",size="large",le="60.0"}', values: 0+995x90}
    alert_rule_test:
      - eval_time: 15m
        alertname: CountersignObjectiveBurningFast
        exp_alerts:
          - exp_labels: {severity: page, objective: admission, model: m, part: engine}
            exp_annotations: {summary: "admission (engine) for m has used 2% of a month's misses in an hour."}
      - {eval_time: 30m, alertname: CountersignObjectiveBurningFast, exp_alerts: []}
      - eval_time: 89m
        alertname: CountersignObjectiveBurningSlowly
        exp_alerts:
          - exp_labels: {severity: ticket, objective: ledger, model: m, size: large, part: engine}
            exp_annotations: {summary: "ledger (engine) for m has used 10% of a month's misses in a day."}

  - name: each fault raises its alert only once it lasts
    interval: 1m
    input_series:
      - {series: 'countersign_model_open_circuits{model="m",instance="a"}', values: 0 0 1x20}
      - {series: 'countersign_unusable_secrets{instance="a"}', values: 0 0 1x20}
      - {series: 'countersign_unknown_commands{instance="a"}', values: 0 0 2x20}
      - {series: 'countersign_ledger_behind_seconds{instance="a"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: CountersignCircuitOpen, exp_alerts: []}
      - {eval_time: 2m, alertname: CountersignKeyCannotBeOpened, exp_alerts: []}
      - {eval_time: 2m, alertname: CountersignLedgerBehind, exp_alerts: []}
      - {eval_time: 9m, alertname: CountersignUnknownCommands, exp_alerts: []}
      - eval_time: 15m
        alertname: CountersignCircuitOpen
        exp_alerts:
          - exp_labels: {severity: page, model: m}
            exp_annotations: {summary: "m keeps failing, so calls to it are refused or fall back."}
      - eval_time: 15m
        alertname: CountersignKeyCannotBeOpened
        exp_alerts:
          - exp_labels: {severity: page, instance: a}
            exp_annotations: {summary: "A stored key is missing or cannot be opened, so its provider is not called."}
      - eval_time: 15m
        alertname: CountersignLedgerBehind
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "Reports, lists and deadlines are more than a minute behind the log."}
      - eval_time: 15m
        alertname: CountersignUnknownCommands
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "Writes are in doubt. List them with GET /v2/commands?state=UNKNOWN, and resolve each."}
