{{- define "longthread.claims" }}
{{- if not .isCluster }}
{{- range $suffix, $persistence := dict "" .persistence "-temporal" .temporal.persistence }}
{{- if and $persistence.enabled (not $persistence.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "longthread.metadata" (list $ $suffix) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  {{- include "longthread.claimSpec" $persistence | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- include "longthread.eachBot" (list . "longthread.claims") }}
