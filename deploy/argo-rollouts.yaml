# Argo Rollouts 1.8 or later. docs/gates.md explains the two templates and shows the steps that use them.
# Waits for a verdict: the first pass goes on, the first failure aborts, and a day without either pauses the rollout.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: lavr-pass
spec:
  args:
    - name: release
    - name: token
      valueFrom:
        secretKeyRef: { name: lavr-monitor, key: token }
  metrics:
    - name: lavr
      interval: 2m
      count: 721
      successCondition: result == "pass"
      failureCondition: result == "fail"
      consecutiveSuccessLimit: 1
      failureLimit: 0
      inconclusiveLimit: 720
      consecutiveErrorLimit: 15
      provider:
        web:
          url: http://lavr-monitor.monitoring:8686/api/gate
          method: POST
          headers:
            - { key: Authorization, value: "Bearer {{args.token}}" }
            - { key: Content-Type, value: application/json }
          jsonBody:
            release: "{{args.release}}"
          jsonPath: "{$.verdict}"
          timeoutSeconds: 30
---
# Runs in the background for the whole rollout, and aborts it on a failure. It never stands in for a pass.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: lavr-watch
spec:
  args:
    - name: release
    - name: token
      valueFrom:
        secretKeyRef: { name: lavr-monitor, key: token }
  metrics:
    - name: lavr
      interval: 1m
      failureCondition: result == "fail"
      failureLimit: 0
      consecutiveErrorLimit: 30
      provider:
        web:
          url: http://lavr-monitor.monitoring:8686/api/gate
          method: POST
          headers:
            - { key: Authorization, value: "Bearer {{args.token}}" }
            - { key: Content-Type, value: application/json }
          jsonBody:
            release: "{{args.release}}"
          jsonPath: "{$.verdict}"
          timeoutSeconds: 30
