{{- define "longthread.workers" }}
{{- if and (gt (int .workers) 1) (or (not .isCluster) .persistence.existingClaim) }}
{{- fail (printf "agents.%s.workers is above 1. That needs temporal.address, and no persistence.existingClaim, as each worker has a volume of its own." .key) }}
{{- end }}
{{- if .isCluster }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "longthread.metadata" (list . "-worker") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "longthread.labels" . | nindent 4 }}
    app.kubernetes.io/component: worker
  ports:
    - { name: http, port: {{ .config.http.port }} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "longthread.metadata" (list . "-worker") | nindent 2 }}
spec:
  serviceName: {{ .name }}-worker
  replicas: {{ .workers }}
  podManagementPolicy: Parallel
  {{- include "longthread.pod" (list . "worker") | nindent 2 }}
  {{- if include "longthread.claimsPerWorker" . }}
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        {{- include "longthread.claimSpec" .persistence | nindent 8 }}
  {{- end }}
{{- end }}
{{- end }}

{{- include "longthread.eachBot" (list . "longthread.workers") }}
