{{- define "longthread.deployment" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "longthread.metadata" (list . (ternary "-gateway" "" .isCluster)) | nindent 2 }}
spec:
  replicas: 1
  strategy:
    {{- /* Two gateways may overlap. Two pods cannot share a volume, and would wait for each other. */}}
    type: {{ ternary "RollingUpdate" "Recreate" .isCluster }}
  {{- include "longthread.pod" (list . (ternary "gateway" "start" .isCluster)) | nindent 2 }}
{{- end }}

{{- include "longthread.eachBot" (list . "longthread.deployment") }}
