{{/* (list $bot "role"). It sets no `command`, so that the image's init stays in place. */}}
{{- define "longthread.container" -}}
{{- $role := last . -}}
{{- with $bot := first . -}}
- name: longthread
  {{- include "longthread.runtime" . | nindent 2 }}
  args: [{{ $role }}, --config, /etc/longthread/config.toml]
  env:
    {{- range $name, $source := merge dict .variables (dict "HOME" (dict "value" "/home/agent")) }}
    - name: {{ quote $name }}
      {{- toYaml $source | nindent 6 }}
    {{- end }}
  {{- with .envFrom }}
  envFrom:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  ports:
    - name: http
      containerPort: {{ .config.http.port }}
  startupProbe:
    httpGet: { path: /healthz, port: http }
    periodSeconds: 2
    failureThreshold: 90
  {{- /* A restart mends no outage of Temporal or of a chat, so only readiness looks at them. */}}
  livenessProbe:
    httpGet: { path: /healthz, port: http }
    timeoutSeconds: 10
    failureThreshold: 6
  readinessProbe:
    httpGet: { path: /readyz, port: http }
    timeoutSeconds: 5
  resources:
    {{- if eq $role "gateway" }}
    {{- toYaml .gatewayResources | nindent 4 }}
    {{- else }}
    {{- include "longthread.poolResources" . | nindent 4 }}
    {{- end }}
  volumeMounts:
    - { name: config, mountPath: /etc/longthread, readOnly: true }
    - { name: home, mountPath: /home/agent }
    - { name: tmp, mountPath: /tmp }
    {{- if ne $role "gateway" }}
    {{- if .agentsMd }}
    {{- range list "AGENTS.md" "CLAUDE.md" "GEMINI.md" }}
    - name: config
      subPath: AGENTS.md
      mountPath: {{ printf "%s/%s" (regexReplaceAll "^~" $bot.config.agent.working_dir "/home/agent") . | quote }}
      readOnly: true
    {{- end }}
    {{- end }}
    {{- with .extraVolumeMounts }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- end }}
{{- end -}}
{{- end -}}

{{/*
The embedded server, with no token, and on a volume that the agent does not see. As a sidecar it is
stopped only after the turns have drained:
https://kubernetes.io/docs/concepts/workloads/pods/sidecar-containers/
*/}}
{{- define "longthread.temporalContainer" -}}
- name: temporal
  {{- include "longthread.runtime" . | nindent 2 }}
  restartPolicy: Always
  args:
    - temporal
    - --state-dir=/var/lib/temporal/state
    {{- range $key, $value := pick .config.temporal "namespace" "retention_days" "port" "ui_port" }}
    - {{ printf "--%s=%v" (replace "_" "-" $key) $value | quote }}
    {{- end }}
  resources:
    {{- toYaml .temporal.resources | nindent 4 }}
  volumeMounts:
    - { name: temporal, mountPath: /var/lib/temporal }
    - { name: temporal-tmp, mountPath: /tmp }
{{- end -}}

{{- define "longthread.runtime" -}}
image: {{ include "longthread.image" . | quote }}
imagePullPolicy: {{ .root.Values.image.pullPolicy | default "IfNotPresent" }}
securityContext:
  {{- toYaml .containerSecurityContext | nindent 2 }}
{{- end -}}

{{/* Asks for enough for one session and the spares, and allows enough for a full pool. */}}
{{- define "longthread.poolResources" -}}
{{- $warm := dig "pool" "warm" 1 .config -}}
{{- $request := add 512 (mul .sessionMemoryMi (add 1 $warm)) -}}
{{- $limit := add 512 (mul .sessionMemoryMi (add (dig "pool" "max_sessions" 10 .config) $warm)) -}}
{{- $sized := dict "requests" (dict "cpu" "250m") "limits" dict -}}
{{- /* Beside an amount that was set, one of ours could put the request above the limit. */ -}}
{{- if not (or (dig "requests" "memory" "" .resources) (dig "limits" "memory" "" .resources)) -}}
  {{- $_ := set $sized.requests "memory" (printf "%dMi" $request) -}}
  {{- $_ = set $sized.limits "memory" (printf "%dMi" $limit) -}}
{{- end -}}
{{- mergeOverwrite $sized .resources | toYaml -}}
{{- end -}}
