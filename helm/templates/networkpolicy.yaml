{{- define "longthread.networkPolicy" }}
{{- if .networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "longthread.metadata" (list . "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "longthread.labels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with .networkPolicy.ingressFrom }}
  ingress:
    - ports: [{ port: http }]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- if .isCluster }}
    - ports: [{ port: {{ splitList ":" .temporal.address | last }} }]
    {{- end }}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock:
            cidr: 2000::/3
    {{- with .networkPolicy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- if .events.url }}
{{- if not .networkPolicy.eventsFrom }}
{{- fail (printf "The network policy would block every event for agents.%s. Name the ingress controller, or the senders, in networkPolicy.eventsFrom." .key) }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "longthread.metadata" (list . "-events") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "longthread.eventTaker" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
      from:
        {{- toYaml .networkPolicy.eventsFrom | nindent 8 }}
{{- end }}
{{- end }}
{{- end }}

{{- include "longthread.eachBot" (list . "longthread.networkPolicy") }}
