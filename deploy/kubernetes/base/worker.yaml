apiVersion: apps/v1
kind: Deployment
metadata:
  name: voxkiln-worker
spec:
  # There is no count of replicas, so that applying this again does not undo an autoscaler's.
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "7421"}
    spec:
      # The drain, and then time to hand back what has not ended.
      terminationGracePeriodSeconds: 120
      automountServiceAccountToken: false
      # The links' variables would start with VOXKILN_, as its settings do.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: voxkiln
          image: voxkiln
          args: [worker, --drain, 90s, --metrics-listen, ":7421"]
          env:
            - {name: VOXKILN_JSON, value: "true"}
            - {name: VOXKILN_S3, valueFrom: {secretKeyRef: {name: voxkiln, key: s3-url}}}
            - {name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: voxkiln, key: s3-access-key}}}
            - {name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: voxkiln, key: s3-secret-key}}}
            - {name: VALKEY_PASSWORD, valueFrom: {secretKeyRef: {name: voxkiln, key: valkey-password}}}
            - {name: VOXKILN_REDIS, value: "redis://:$(VALKEY_PASSWORD)@voxkiln-valkey:6379"}
          ports:
            - {name: metrics, containerPort: 7421}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 4
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 10
            failureThreshold: 6
          # Threads, concurrency and the admission of jobs follow these limits.
          resources:
            requests: {cpu: "2", memory: 4Gi, ephemeral-storage: 2Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 10Gi}
