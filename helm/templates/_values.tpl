{{/* Copies values into a table of config.toml, from camelCase: (list $values $table "path") */}}
{{- define "longthread.copyKeys" -}}
{{- $table := index . 1 -}}
{{- range $key, $value := first . -}}
  {{- $path := printf "%s.%s" (last $) $key -}}
  {{- if kindIs "map" $value -}}
    {{- $inner := get $table (snakecase $key) | default dict -}}
    {{- include "longthread.copyKeys" (list $value $inner $path) -}}
    {{- $value = $inner -}}
  {{- else if kindIs "slice" $value -}}
    {{- $items := list -}}
    {{- range $index, $item := $value -}}
      {{- $items = append $items (include "longthread.text" (list $item (printf "%s[%d]" $path $index))) -}}
    {{- end -}}
    {{- $value = $items -}}
  {{- else if has $key (list "channel" "threadId") -}}
    {{- $value = include "longthread.text" (list $value $path) -}}
  {{- end -}}
  {{- $_ := set $table (snakecase $key) $value -}}
{{- end -}}
{{- end -}}

{{/*
A value as text: (list $value "path"). Helm reads a bare number in a values file as a float, which
has lost an id's last digits before any template sees it. Small numbers are still exact.
*/}}
{{- define "longthread.text" -}}
{{- $value := first . -}}
{{- if and (kindIs "float64" $value) (contains "e" (toString $value)) -}}
  {{- fail (printf "Helm read %s as the number %v, which can lose digits. Put it in quotes, or use --set-string '%s=...'." (last .) $value (last .)) -}}
{{- end -}}
{{- $value -}}
{{- end -}}

{{/* Adds a variable: (list $bot "NAME" "secret" "key") */}}
{{- define "longthread.fromSecret" -}}
{{- $reference := dict "name" (index . 2) "key" (index . 3) -}}
{{- $_ := set (first .).variables (index . 1) (dict "valueFrom" (dict "secretKeyRef" $reference)) -}}
{{- end -}}

{{/*
Gives a setting its value by way of a Secret and a variable, so that it is in no file of the pod:
(list $bot "table" "key" $value $existingSecret)
*/}}
{{- define "longthread.secretSetting" -}}
{{- $bot := first . -}}
{{- $variable := printf "%s_%s" (index . 1) (index . 2) | upper -}}
{{- $key := $variable | lower | replace "_" "-" -}}
{{- if not (last .) -}}
  {{- $_ := set $bot.secrets $key (index . 3) -}}
{{- end -}}
{{- include "longthread.fromSecret" (list $bot $variable (last . | default $bot.name) $key) -}}
{{- $_ := mergeOverwrite $bot.config (dict (index . 1) (dict (index . 2) (printf "${%s}" $variable))) -}}
{{- end -}}

{{- define "longthread.refuseLiteralSecrets" -}}
{{- range $table := list "discord" "slack" "temporal" "stt" -}}
  {{- range $key, $value := pick (get $.config $table | default dict) "bot_token" "app_token" "api_key" -}}
    {{- if and $value (not (contains "${" (toString $value))) -}}
      {{- fail (printf "agents.%s.configToml holds [%s] %s itself, where the agent could read it. Write \"${NAME}\" there, and add NAME to secretEnv." $.key $table $key) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}
