# Made by scripts/generate.ts.
---
# Source: longthread/templates/configmap.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: longthread-kiro
  labels:
    app.kubernetes.io/name: longthread
    app.kubernetes.io/instance: longthread-kiro
data:
  config.toml: |
    name = "kiro"

    [agent]
      confine = "off"
      preset = "kiro"
      working_dir = "/home/agent"

    [discord]
      allowed_channels = ["YOUR_CHANNEL_ID"]
      bot_token = "${DISCORD_BOT_TOKEN}"

    [http]
      console = false
      host = "0.0.0.0"
      port = 8420

    [temporal]
      address = "127.0.0.1:7233"
      signing_key = "${LONGTHREAD_SIGNING_KEY}"
