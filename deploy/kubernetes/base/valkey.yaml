# The store holds the truth, so the queue needs no disk and no second replica.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: voxkiln-valkey
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: queue}
  template:
    metadata:
      labels: {app.kubernetes.io/component: queue}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: valkey
          image: valkey/valkey:8-alpine
          command: [valkey-server, --requirepass, $(VALKEY_PASSWORD), --save, "", --maxmemory, 192mb, --maxmemory-policy, noeviction]
          env:
            - {name: VALKEY_PASSWORD, valueFrom: {secretKeyRef: {name: voxkiln, key: valkey-password}}}
          ports:
            - {name: valkey, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: valkey}
          livenessProbe:
            tcpSocket: {port: valkey}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {cpu: "1", memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: voxkiln-valkey
spec:
  selector: {app.kubernetes.io/component: queue}
  ports:
    - {name: valkey, port: 6379, targetPort: valkey}
