# Flagger holds the canary until the gate passes, and rolls it back when the gate fails. See docs/gates.md.
# Set `release` to the name in the canary's events with each rollout, and TOKEN to the monitor's --token.
apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: asr
spec:
  targetRef: { apiVersion: apps/v1, kind: Deployment, name: asr }
  service:
    port: 8080
  analysis:
    interval: 1m
    threshold: 5
    stepWeight: 10
    maxWeight: 20
    webhooks:
      - name: lavr-pass
        type: confirm-promotion
        url: http://flagger:TOKEN@lavr-monitor.monitoring:8686/api/gate/flagger/confirm
        timeout: 30s
        metadata: &release
          release: "2027.01"
      - name: lavr-fail
        type: rollback
        url: http://flagger:TOKEN@lavr-monitor.monitoring:8686/api/gate/flagger/rollback
        timeout: 30s
        metadata: *release
