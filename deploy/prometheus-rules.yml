# What a worker that is dead, or has lost its store, cannot report. Scrape every worker's /metrics as job
# lavr-monitor. Each alert has a section in docs/runbook.md, named by its `kind`.
groups:
  - name: lavr-monitor
    rules:
      - alert: LavrMonitorDown
        expr: absent(up{job="lavr-monitor"} == 1)
        for: 5m
        labels: { severity: page, kind: monitor_down }
        annotations:
          summary: No lavr-monitor worker answers.

      - alert: LavrMonitorNotReady
        expr: max by (job) (lavr_ready) == 0
        for: 10m
        labels: { severity: page, kind: not_ready }
        annotations:
          summary: No lavr-monitor worker is ready; /readyz says why.

      - alert: LavrWorkerUnwell
        expr: (up{job="lavr-monitor"} == 0 or lavr_ready == 0) and on (job) max by (job) (lavr_ready) == 1
        for: 15m
        labels: { severity: warn, kind: not_ready }
        annotations:
          summary: One lavr-monitor worker is down or not ready.

      # A task that has never succeeded has no timestamp, so this asks for a recent success, not an old one.
      - alert: LavrNobodyEvaluates
        expr: |
          max by (job) (lavr_ready) == 1
          unless on (job) time() - lavr_last_success_timestamp_seconds{task="evaluation"} < 300
        for: 10m
        labels: { severity: page, kind: evaluation_stalled }
        annotations:
          summary: No lavr-monitor worker has run the detector for 15 minutes.

      - alert: LavrTaskFailing
        expr: |
          sum by (job, task) (increase(lavr_failures_total{task!~"store|broker|evaluation|heartbeat"}[5m])) > 0
          unless on (job, task)
            (time() - lavr_last_success_timestamp_seconds < 300 and on (job, instance) lavr_leader == 1)
          and on (job) max by (job) (lavr_ready) == 1
        for: 5m
        labels: { severity: warn, kind: task_failing }
        annotations:
          summary: "lavr-monitor keeps failing at: {{ $labels.task }}."
