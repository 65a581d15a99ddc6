apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: voxkiln-worker
spec:
  scaleTargetRef: {name: voxkiln-worker}
  # Workers report the depth, so one must stay.
  minReplicaCount: 1
  maxReplicaCount: 16
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        # Every process reports the whole service, hence the max.
        query: sum(max by (lane) (voxkiln_queue_depth)) + sum(max by (lane) (voxkiln_jobs_running))
        # Open jobs for each worker.
        threshold: "4"
