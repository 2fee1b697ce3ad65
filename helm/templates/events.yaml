{{- define "longthread.events" }}
{{- if .events.url }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "longthread.metadata" (list . "-events") | nindent 2 }}
spec:
  selector:
    {{- include "longthread.eventTaker" . | nindent 4 }}
  {{- /* A pod that has lost its chat is not ready, but takes events. Gateways overlap, and need the check. */}}
  publishNotReadyAddresses: {{ not .isCluster }}
  ports:
    - { name: http, port: 80, targetPort: http }
{{- end }}
{{- if .events.ingress.enabled }}
{{- $url := urlParse .events.url }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "longthread.metadata" (list . "-events") | nindent 2 }}
  {{- with .events.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .events.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if eq $url.scheme "https" }}
  tls:
    - hosts: [{{ quote $url.hostname }}]
      {{- with .events.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ quote $url.hostname }}
      http:
        paths:
          - path: {{ printf "%s/events/" (trimSuffix "/" $url.path) | quote }}
            pathType: Prefix
            backend:
              service:
                name: {{ .name }}-events
                port: { name: http }
{{- end }}
{{- end }}

{{- include "longthread.eachBot" (list . "longthread.events") }}
