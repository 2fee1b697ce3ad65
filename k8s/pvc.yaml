# Made by scripts/generate.ts.
---
# Source: longthread/templates/pvc.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: longthread-kiro
  labels:
    app.kubernetes.io/name: longthread
    app.kubernetes.io/instance: longthread-kiro
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
---
# Source: longthread/templates/pvc.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: longthread-kiro-temporal
  labels:
    app.kubernetes.io/name: longthread
    app.kubernetes.io/instance: longthread-kiro
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 2Gi
