{{/*
Renders a template once for each enabled bot: (list $ "template"). It is given the bot's values over
their defaults, and: key, name, root, isCluster, config (config.toml as a dict), variables (the
container's env) and secrets (what goes into the chart's own Secret).
*/}}
{{- define "longthread.eachBot" -}}
{{- $root := first . -}}
{{- $shared := pick $root.Values "temporal" "networkPolicy" "imagePullSecrets" "serviceAccountName" "podSecurityContext" "containerSecurityContext" -}}
{{- range $key, $values := $root.Values.agents -}}
  {{- $bot := mergeOverwrite ($root.Files.Get "bot-defaults.yaml" | fromYaml) (deepCopy $shared) (deepCopy $values) -}}
  {{- if $bot.enabled -}}
    {{- $name := printf "%s-%s" ($root.Values.fullnameOverride | default $root.Release.Name) $key -}}
    {{- /* A StatefulSet's name may have 52 characters. Cutting it short could give two bots one name. */ -}}
    {{- if gt (len $name) 45 -}}
      {{- fail (printf "The name %s is over 45 characters. Shorten the bot's name, or set fullnameOverride." $name) -}}
    {{- end -}}
    {{- $bot = merge (dict "key" $key "name" $name "variables" dict "secrets" dict) $bot -}}
    {{- $_ := set $bot "root" $root -}}
    {{- $_ = set $bot "isCluster" (not (empty $bot.temporal.address)) -}}
    {{- include "longthread.configure" $bot -}}
    {{- include (last $) $bot -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Selectors and claim templates cannot be changed, so these hold no version. */}}
{{- define "longthread.labels" -}}
app.kubernetes.io/name: longthread
app.kubernetes.io/instance: {{ .name }}
{{- end -}}

{{/* The labels of the pod that events are sent to. With workers, it is the one that runs no agent. */}}
{{- define "longthread.eventTaker" -}}
{{ include "longthread.labels" . }}
app.kubernetes.io/component: {{ ternary "gateway" "start" .isCluster }}
{{- end -}}

{{/* (list $bot "-suffix") */}}
{{- define "longthread.metadata" -}}
{{- $bot := first . -}}
name: {{ $bot.name }}{{ last . }}
labels:
  {{- include "longthread.labels" $bot | nindent 2 }}
{{- end -}}

{{- define "longthread.image" -}}
{{- $image := .root.Values.image -}}
{{- $tag := $image.tag | default (printf "%s-%s" .root.Chart.AppVersion .bundled) -}}
{{- .image | default (printf "%s:%v" $image.repository $tag) -}}
{{- end -}}
