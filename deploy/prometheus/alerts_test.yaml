# promtool test rules deploy/prometheus/alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a busy, healthy service
    interval: 1m
    input_series:
      - {series: 'voxkiln_queue_depth{lane="background"}', values: 60+0x60}
      - {series: 'voxkiln_jobs_running{lane="background"}', values: 2+0x60}
      - {series: 'voxkiln_queue_oldest_seconds{lane="background"}', values: 900+0x60}
      - {series: 'voxkiln_jobs_total{reason="MALFORMED"}', values: 0+5x60}
      - {series: 'voxkiln_jobs_total{reason="TIMEOUT"}', values: 1+0x60}
      - {series: voxkiln_jobs_rescued_total, values: 7+0x60}
      - {series: 'voxkiln_calls_total{call="GetManifest", code="OK"}', values: 0+100x60}
      - {series: 'voxkiln_calls_total{call="Readyz", code="Unavailable"}', values: 0+100x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 40m, exp_samples: []}

  - name: everything wrong
    interval: 1m
    input_series:
      - {series: 'voxkiln_queue_depth{lane="interactive"}', values: 9+0x60}
      - {series: 'voxkiln_jobs_running{lane="interactive"}', values: 0+0x60}
      - {series: 'voxkiln_queue_oldest_seconds{lane="interactive"}', values: 0+60x60}
      - {series: 'voxkiln_jobs_total{reason="INTERNAL"}', values: _x35 1+0x20}
      - {series: voxkiln_jobs_rescued_total, values: 0+1x60}
      - {series: 'voxkiln_calls_total{call="GetManifest", code="Unavailable"}', values: 0+10x60}
      - {series: 'voxkiln_calls_total{call="Upload", code="ResourceExhausted"}', values: 0+10x60}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing", alertname!="VoxkilnAbsent"})
        eval_time: 40m
        exp_samples: [{value: 6}]

  - name: nothing running
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing", alertname="VoxkilnAbsent"})
        eval_time: 10m
        exp_samples: [{value: 1}]
