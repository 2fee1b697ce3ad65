{{- define "longthread.secrets" }}
{{- if .secrets }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "longthread.metadata" (list . "") | nindent 2 }}
data:
  {{- range $key, $value := .secrets }}
  {{ $key }}: {{ b64enc $value | quote }}
  {{- end }}
{{- end }}
{{- if not .signingKey.existingSecret }}
{{- $old := lookup "v1" "Secret" .root.Release.Namespace (printf "%s-signing-key" .name) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "longthread.metadata" (list . "-signing-key") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  signing-key: {{ coalesce (b64enc .signingKey.value) (dig "data" "signing-key" "" $old) (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
{{- end }}

{{- include "longthread.eachBot" (list . "longthread.secrets") }}
