# Made by scripts/generate.ts.
---
# Source: longthread/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: longthread-kiro
  labels:
    app.kubernetes.io/name: longthread
    app.kubernetes.io/instance: longthread-kiro
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: longthread
      app.kubernetes.io/instance: longthread-kiro
      app.kubernetes.io/component: start
  template:
    metadata:
      labels:
        app.kubernetes.io/name: longthread
        app.kubernetes.io/instance: longthread-kiro
        app.kubernetes.io/component: start
      annotations:
        checksum/config: a3c4e2330fb468a0e875b3f7c9526c52668bb2e4b345add88e83be8d00e2abb7
        prometheus.io/port: "8420"
        prometheus.io/scrape: "true"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        - name: temporal
          image: "longthread:0.1.0-kiro"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          restartPolicy: Always
          args:
            - temporal
            - --state-dir=/var/lib/temporal/state
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 384Mi
          volumeMounts:
            - { name: temporal, mountPath: /var/lib/temporal }
            - { name: temporal-tmp, mountPath: /tmp }
      containers:
        - name: longthread
          image: "longthread:0.1.0-kiro"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          args: [start, --config, /etc/longthread/config.toml]
          env:
            - name: "DISCORD_BOT_TOKEN"
              valueFrom:
                secretKeyRef:
                  key: discord-bot-token
                  name: longthread-kiro
            - name: "HOME"
              value: /home/agent
            - name: "LONGTHREAD_SIGNING_KEY"
              valueFrom:
                secretKeyRef:
                  key: signing-key
                  name: longthread-kiro-signing-key
          ports:
            - name: http
              containerPort: 8420
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources:
            limits:
              memory: 8212Mi
            requests:
              cpu: 250m
              memory: 1912Mi
          volumeMounts:
            - { name: config, mountPath: /etc/longthread, readOnly: true }
            - { name: home, mountPath: /home/agent }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap:
            name: longthread-kiro
        - name: tmp
          emptyDir: {}
        - name: home
          persistentVolumeClaim:
            claimName: longthread-kiro
        - name: temporal
          persistentVolumeClaim:
            claimName: longthread-kiro-temporal
        - name: temporal-tmp
          emptyDir: {}
