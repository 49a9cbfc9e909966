# Three nodes on S3 and PostgreSQL. docs/deploying.md says how to use this, and what of it has been checked.
apiVersion: v1
kind: Service
metadata:
  name: reprise-nodes
spec:
  # This name resolves to all pods. It must list those that are not ready, since a node finds itself in it before it begins a cluster.
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: reprise}
  ports:
    - {name: reprise, port: 7450}
---
# Clients use this one, which leads only to nodes that are ready.
apiVersion: v1
kind: Service
metadata:
  name: reprise
spec:
  selector: {app: reprise}
  ports:
    - {name: reprise, port: 7450}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: reprise
spec:
  serviceName: reprise-nodes
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: reprise}
  template:
    metadata:
      labels: {app: reprise}
    spec:
      # Longer than --grace, so that a node has time to leave.
      terminationGracePeriodSeconds: 75
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: reprise
          image: registry.example/reprise:VERSION
          args:
            - node
            - --name=$(POD_NAME)
            - --listen=0.0.0.0:7450
            - --advertise=$(POD_IP):7450
            - --join=reprise-nodes:7450
            - --join-wait=5m
            - --grace=60s
            - --local-copy=10GB
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - {name: TMPDIR, value: /scratch}
          envFrom:
            - secretRef: {name: reprise}
          ports:
            - {name: reprise, containerPort: 7450}
            - {name: membership, containerPort: 7450, protocol: UDP}
          readinessProbe:
            exec: {command: [reprise, ready]}
            periodSeconds: 5
            timeoutSeconds: 5
          # A node takes its cores and its memory budget from the limits.
          resources:
            limits: {cpu: "4", memory: 8Gi}
          volumeMounts:
            - {name: scratch, mountPath: /scratch}
      volumes:
        # For spill files and the local copy.
        - {name: scratch, emptyDir: {}}
