{{/* A workload's selector and pod: (list $bot "start"), or "gateway", or "worker". */}}
{{- define "longthread.pod" -}}
{{- $role := last . -}}
{{- $runsAgent := ne $role "gateway" -}}
{{- with first . -}}
selector:
  matchLabels:
    {{- include "longthread.labels" . | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
template:
  metadata:
    labels:
      {{- include "longthread.labels" . | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
      {{- with .podLabels }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    annotations:
      {{- $checksum := list (toToml .config) .agentsMd .secrets .signingKey | toJson | sha256sum }}
      {{- $ours := dict "checksum/config" $checksum "prometheus.io/scrape" "true" "prometheus.io/port" (toString .config.http.port) }}
      {{- mergeOverwrite $ours .podAnnotations | toYaml | nindent 6 }}
  spec:
    automountServiceAccountToken: {{ .automountServiceAccountToken }}
    enableServiceLinks: false
    {{- /* Running turns drain, and what is left is then handed over. */}}
    terminationGracePeriodSeconds: {{ add (dig "pool" "drain_secs" 20 .config) 25 }}
    securityContext:
      {{- toYaml .podSecurityContext | nindent 6 }}
    {{- range $key, $value := pick . "serviceAccountName" "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
    {{- if $value }}
    {{- dict $key $value | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- if and $runsAgent (or (not .isCluster) .extraInitContainers) }}
    initContainers:
      {{- with .extraInitContainers }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      {{- if not .isCluster }}
      {{- include "longthread.temporalContainer" . | nindent 6 }}
      {{- end }}
    {{- end }}
    containers:
      {{- include "longthread.container" $ | nindent 6 }}
      {{- if and $runsAgent .extraContainers }}
      {{- toYaml .extraContainers | nindent 6 }}
      {{- end }}
    volumes:
      - name: config
        configMap:
          name: {{ .name }}
      - name: tmp
        emptyDir: {}
      {{- if not $runsAgent }}
      - name: home
        emptyDir: {}
      {{- else if not (include "longthread.claimsPerWorker" .) }}
      {{- include "longthread.volume" (list "home" .persistence .name) | nindent 6 }}
      {{- end }}
      {{- if not .isCluster }}
      {{- include "longthread.volume" (list "temporal" .temporal.persistence (printf "%s-temporal" .name)) | nindent 6 }}
      - name: temporal-tmp
        emptyDir: {}
      {{- end }}
      {{- if and $runsAgent .extraVolumes }}
      {{- toYaml .extraVolumes | nindent 6 }}
      {{- end }}
{{- end -}}
{{- end -}}

{{/* (list "volume" $persistence "claim") */}}
{{- define "longthread.volume" -}}
{{- $persistence := index . 1 -}}
- name: {{ first . }}
  {{- if $persistence.enabled }}
  persistentVolumeClaim:
    claimName: {{ $persistence.existingClaim | default (last .) }}
  {{- else }}
  emptyDir: {}
  {{- end }}
{{- end -}}

{{- define "longthread.claimsPerWorker" -}}
{{- if and .isCluster .persistence.enabled (not .persistence.existingClaim) }}true{{ end -}}
{{- end -}}

{{- define "longthread.claimSpec" -}}
accessModes: [ReadWriteOnce]
{{- with .storageClass }}
storageClassName: {{ quote . }}
{{- end }}
resources:
  requests:
    storage: {{ .size }}
{{- end -}}
