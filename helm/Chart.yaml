apiVersion: v2
name: longthread
description: Run any ACP coding agent from Discord and Slack threads that survive restarts
version: 0.1.0
appVersion: 0.1.0
# For sidecar containers.
kubeVersion: '>=1.29.0-0'
