# Rules for Prometheus. ../operations/monitoring.md explains them.
groups:
  - name: countersign-objectives
    rules:
      # 99.9% of admissions are decided in 100 ms. There is no answer yet, so no size.
      - record: countersign:objective_allowed:ratio
        labels: {objective: admission}
        expr: vector(0.001)
      - record: countersign:objective_events:rate5m
        labels: {objective: admission, part: engine}
        expr: sum by (model, region) (rate(countersign_admission_seconds_count[5m]))
      - record: countersign:objective_met:rate5m
        labels: {objective: admission, part: engine}
        expr: sum by (model, region) (rate(countersign_admission_seconds_bucket{le="0.1"}[5m]))

      # 99% of first frames come in 2 s. The part total is what users wait; engine, provider and tools say who took it.
      # Prometheus 3 stores the bound 2 as 2.0.
      - record: countersign:objective_allowed:ratio
        labels: {objective: first_frame}
        expr: vector(0.01)
      - record: countersign:objective_events:rate5m
        labels: {objective: first_frame}
        expr: sum by (model, region, size, part) (rate(countersign_first_frame_seconds_count[5m]))
      - record: countersign:objective_met:rate5m
        labels: {objective: first_frame}
        expr: sum by (model, region, size, part) (rate(countersign_first_frame_seconds_bucket{le=~"2|2.0"}[5m]))

      # 99.9% of the attempts that end a turn, or any step of it, are in the ledger within a minute.
      - record: countersign:objective_allowed:ratio
        labels: {objective: ledger}
        expr: vector(0.001)
      - record: countersign:objective_events:rate5m
        labels: {objective: ledger, part: engine}
        expr: sum by (model, region, size) (rate(countersign_ledger_lag_seconds_count[5m]))
      - record: countersign:objective_met:rate5m
        labels: {objective: ledger, part: engine}
        expr: sum by (model, region, size) (rate(countersign_ledger_lag_seconds_bucket{le=~"60|60.0"}[5m]))

      # A burn of 1 is as many misses as the objective allows.
      - record: countersign:objective_burn:5m
        expr: |
          (1 - countersign:objective_met:rate5m / countersign:objective_events:rate5m)
          / on (objective) group_left () countersign:objective_allowed:ratio
      - record: countersign:objective_burn:1h
        expr: |
          (1 - sum_over_time(countersign:objective_met:rate5m[1h]) / sum_over_time(countersign:objective_events:rate5m[1h]))
          / on (objective) group_left () countersign:objective_allowed:ratio
      - record: countersign:objective_burn:1d
        expr: |
          (1 - sum_over_time(countersign:objective_met:rate5m[1d]) / sum_over_time(countersign:objective_events:rate5m[1d]))
          / on (objective) group_left () countersign:objective_allowed:ratio
      - record: countersign:first_frame_seconds:p99
        expr: histogram_quantile(0.99, sum by (model, region, size, part, le) (rate(countersign_first_frame_seconds_bucket[5m])))

      - alert: CountersignObjectiveBurningFast
        expr: countersign:objective_burn:1h > 14.4 and countersign:objective_burn:5m > 14.4
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.objective }} ({{ $labels.part }}) for {{ $labels.model }} has used 2% of a month's misses in an hour."
      - alert: CountersignObjectiveBurningSlowly
        expr: countersign:objective_burn:1d > 3 and countersign:objective_burn:1h > 3
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.objective }} ({{ $labels.part }}) for {{ $labels.model }} has used 10% of a month's misses in a day."

  - name: countersign-faults
    rules:
      - alert: CountersignLedgerBehind
        expr: max(countersign_ledger_behind_seconds) > 60
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Reports, lists and deadlines are more than a minute behind the log.
      - alert: CountersignCircuitOpen
        expr: max by (model, region) (countersign_model_open_circuits) > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.model }} keeps failing, so calls to it are refused or fall back."
      - alert: CountersignKeyCannotBeOpened
        expr: countersign_unusable_secrets > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A stored key is missing or cannot be opened, so its provider is not called.
      - alert: CountersignUnknownCommands
        expr: max(countersign_unknown_commands) > 0
        for: 10m
        labels: {severity: page}
        annotations:
          summary: Writes are in doubt. List them with GET /v2/commands?state=UNKNOWN, and resolve each.
