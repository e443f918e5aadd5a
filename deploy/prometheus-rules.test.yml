# promtool test rules deploy/prometheus-rules.test.yml
rule_files: [prometheus-rules.yml]
tests:
  - name: a healthy monitor that restarts once raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="lavr-monitor", instance="a"}', values: 1x20 0 0 1x20 }
      - { series: 'lavr_ready{job="lavr-monitor", instance="a"}', values: 1x20 stale _ 0 0 1x18 }
      - series: 'lavr_last_success_timestamp_seconds{job="lavr-monitor", instance="a", task="evaluation"}'
        values: 0+60x20 stale _ _ _ 1500+60x18
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[40m])', eval_time: 40m, exp_samples: [] }

  - name: every worker is dead
    interval: 1m
    input_series:
      - { series: 'up{job="lavr-monitor", instance="a"}', values: 1 0x20 }
    alert_rule_test:
      - { alertname: LavrMonitorDown, eval_time: 4m, exp_alerts: [] }
      - &down
        alertname: LavrMonitorDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: page, kind: monitor_down }
            exp_annotations: { summary: No lavr-monitor worker answers. }
      - { alertname: LavrWorkerUnwell, eval_time: 20m, exp_alerts: [] }

  - name: the target is gone from service discovery
    interval: 1m
    alert_rule_test: [*down]

  - name: the store is down, which is one page
    interval: 1m
    input_series:
      - { series: 'lavr_ready{job="lavr-monitor", instance="a"}', values: 1 0x20 }
      - { series: 'lavr_failures_total{job="lavr-monitor", instance="a", task="sealing"}', values: 0+4x20 }
    alert_rule_test:
      - alertname: LavrMonitorNotReady
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: lavr-monitor, severity: page, kind: not_ready }
            exp_annotations: { summary: No lavr-monitor worker is ready; /readyz says why. }
      - { alertname: LavrNobodyEvaluates, eval_time: 20m, exp_alerts: [] }
      - { alertname: LavrTaskFailing, eval_time: 20m, exp_alerts: [] }

  - name: one of two workers is dead, and the other has never evaluated
    interval: 1m
    input_series:
      - { series: 'up{job="lavr-monitor", instance="a"}', values: 0x20 }
      - { series: 'up{job="lavr-monitor", instance="b"}', values: 1x20 }
      - { series: 'lavr_ready{job="lavr-monitor", instance="b"}', values: 1x20 }
    alert_rule_test:
      - { alertname: LavrMonitorDown, eval_time: 20m, exp_alerts: [] }
      - alertname: LavrWorkerUnwell
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: lavr-monitor, instance: a, severity: warn, kind: not_ready }
            exp_annotations: { summary: One lavr-monitor worker is down or not ready. }
      - alertname: LavrNobodyEvaluates
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: lavr-monitor, severity: page, kind: evaluation_stalled }
            exp_annotations: { summary: No lavr-monitor worker has run the detector for 15 minutes. }

  - name: the leader cannot deliver, while the follower has nothing to fail at
    interval: 1m
    input_series:
      - { series: 'lavr_ready{job="lavr-monitor", instance="a"}', values: 1x20 }
      - { series: 'lavr_leader{job="lavr-monitor", instance="a"}', values: 1x20 }
      - { series: 'lavr_leader{job="lavr-monitor", instance="b"}', values: 0x20 }
      - series: 'lavr_failures_total{job="lavr-monitor", instance="a", task="delivery to alertmanager"}'
        values: 0+20x20
      - series: 'lavr_last_success_timestamp_seconds{job="lavr-monitor", instance="b", task="delivery to alertmanager"}'
        values: 0+60x20
      - { series: 'lavr_failures_total{job="lavr-monitor", instance="a", task="sealing"}', values: 0+1x20 }
      - series: 'lavr_last_success_timestamp_seconds{job="lavr-monitor", instance="a", task="sealing"}'
        values: 0+60x20
    alert_rule_test:
      - alertname: LavrTaskFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: lavr-monitor, task: delivery to alertmanager, severity: warn, kind: task_failing }
            exp_annotations: { summary: "lavr-monitor keeps failing at: delivery to alertmanager." }
