# Made by scripts/generate.ts.
---
# Source: longthread/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata:
  name: longthread-kiro
  labels:
    app.kubernetes.io/name: longthread
    app.kubernetes.io/instance: longthread-kiro
stringData:
  discord-bot-token: "" # your bot's token
---
# Source: longthread/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata:
  name: longthread-kiro-signing-key
  labels:
    app.kubernetes.io/name: longthread
    app.kubernetes.io/instance: longthread-kiro
  annotations:
    helm.sh/resource-policy: keep
stringData:
  signing-key: change-me # make one with: openssl rand -hex 32
