{{- define "longthread.configMap" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "longthread.metadata" (list . "") | nindent 2 }}
data:
  {{- $files := dict "config.toml" (toToml .config) }}
  {{- with .agentsMd }}
  {{- $_ := set $files "AGENTS.md" . }}
  {{- end }}
  {{- toYaml $files | nindent 2 }}
{{ end }}

{{- if not .Values.agents }}
{{- fail "There is no bot. Set agents.kiro.discord.botToken and agents.kiro.discord.allowedChannels[0], or see bot-defaults.yaml." }}
{{- end }}
{{- include "longthread.eachBot" (list . "longthread.configMap") }}
