{{/* Fills in a bot's config, variables and secrets. Prints nothing. */}}
{{- define "longthread.configure" -}}
{{- $given := fromToml .configToml -}}
{{- with $given.Error -}}
  {{- fail (printf "agents.%s.configToml is not valid TOML: %s" $.key .) -}}
{{- end -}}
{{- $config := mergeOverwrite (dict
  "name" .key
  "agent" (dict "working_dir" "/home/agent" "confine" "off")
  "temporal" dict
  "http" (dict "host" "0.0.0.0" "port" 8420 "console" false)
) $given -}}
{{- $_ := set . "config" $config -}}

{{- $tables := pick . "discord" "slack" "pool" "reactions" "markdown" "stt" -}}
{{- $_ = set $tables "agent" (pick . "preset" "command" "args" "workingDir" "permissions" "inheritEnv") -}}
{{- range $name, $values := $tables -}}
  {{- with omit $values "botToken" "appToken" "apiKey" "existingSecret" -}}
    {{- $table := get $config $name | default dict -}}
    {{- include "longthread.copyKeys" (list . $table (printf "agents.%s.%s" $.key $name)) -}}
    {{- $_ = set $config $name $table -}}
  {{- end -}}
{{- end -}}
{{- range $index, $values := .cronjobs -}}
  {{- $job := dict -}}
  {{- include "longthread.copyKeys" (list $values $job (printf "agents.%s.cronjobs[%d]" $.key $index)) -}}
  {{- $_ = mergeOverwrite $config (dict "cron" (dict "jobs" (append (dig "cron" "jobs" list $config) $job))) -}}
{{- end -}}

{{- range $name, $value := .env -}}
  {{- $text := include "longthread.text" (list $value (printf "agents.%s.env.%s" $.key $name)) -}}
  {{- $_ = set $.variables $name (dict "value" $text) -}}
{{- end -}}
{{- range .secretEnv -}}
  {{- include "longthread.fromSecret" (list $ .name .secretName .secretKey) -}}
{{- end -}}

{{- include "longthread.configurePlatforms" . -}}
{{- include "longthread.configureTemporal" . -}}
{{- include "longthread.configureEvents" . -}}
{{- if .stt.apiKey -}}
  {{- include "longthread.secretSetting" (list . "stt" "api_key" .stt.apiKey "") -}}
{{- end -}}
{{- include "longthread.refuseLiteralSecrets" . -}}
{{- include "longthread.configureAgent" . -}}
{{- end -}}

{{- define "longthread.configurePlatforms" -}}
{{- range $platform, $tokens := dict "discord" (list "bot") "slack" (list "bot" "app") -}}
  {{- $values := get $ $platform -}}
  {{- $table := get $.config $platform | default dict -}}
  {{- $path := printf "agents.%s.%s" $.key $platform -}}
  {{- if and (or $values $table) (ne (toString $table.enabled) "false") -}}
    {{- range $tokens -}}
      {{- $key := printf "%s_token" . -}}
      {{- $token := get $values (printf "%sToken" .) -}}
      {{- $variable := printf "%s_%s" $platform $key | upper -}}
      {{- if or $token $values.existingSecret -}}
        {{- include "longthread.secretSetting" (list $ $platform $key $token $values.existingSecret) -}}
      {{- else if not (hasKey $table $key) -}}
        {{- if not (or $.envFrom (hasKey $.variables $variable)) -}}
          {{- fail (printf "%s has no %s token. Set %s.%sToken or %s.existingSecret." $path . $path . $path) -}}
        {{- end -}}
        {{- $_ := set $table $key (printf "${%s}" $variable) -}}
      {{- end -}}
    {{- end -}}
    {{- if not (or $table.allowed_channels $table.allowed_users (and $table.allow_all_channels $table.allow_all_users)) -}}
      {{- fail (printf "%s would let anyone run commands in the pod. Set its allowedChannels or allowedUsers, or both allowAllChannels and allowAllUsers." $path) -}}
    {{- end -}}
  {{- else -}}
    {{- $_ := unset $.config $platform -}}
  {{- end -}}
{{- end -}}
{{- if not (or .config.discord .config.slack) -}}
  {{- fail (printf "agents.%s has no chat platform. Set its discord or slack values, or its configToml." .key) -}}
{{- end -}}
{{- end -}}

{{- define "longthread.configureTemporal" -}}
{{- $table := .config.temporal -}}
{{- if or $table.address $table.signing_key -}}
  {{- fail (printf "agents.%s.configToml sets [temporal] address or signing_key. Use the values temporal.address and agents.%s.signingKey." .key .key) -}}
{{- end -}}
{{- $_ := set $table "address" (.temporal.address | default (printf "127.0.0.1:%v" ($table.port | default 7233))) -}}
{{- with .temporal.namespace -}}
  {{- $_ = set $table "namespace" . -}}
{{- end -}}
{{- $_ = set $table "signing_key" "${LONGTHREAD_SIGNING_KEY}" -}}
{{- include "longthread.fromSecret" (list . "LONGTHREAD_SIGNING_KEY" (.signingKey.existingSecret | default (printf "%s-signing-key" .name)) "signing-key") -}}

{{- if .isCluster -}}
  {{- if or .temporal.apiKey .temporal.existingSecret -}}
    {{- include "longthread.secretSetting" (list . "temporal" "api_key" .temporal.apiKey .temporal.existingSecret) -}}
  {{- end -}}
  {{- $tls := .temporal.tls -}}
  {{- if $tls.serverName -}}
    {{- $_ = set $table "tls" (dict "server_name" $tls.serverName) -}}
  {{- else if or $tls.enabled $tls.caSecret $tls.clientSecret -}}
    {{- $_ = set $table "tls" true -}}
  {{- end -}}
  {{- /* As variables, because the agent could read a mounted key. */ -}}
  {{- with $tls.caSecret -}}
    {{- include "longthread.fromSecret" (list $ "TEMPORAL_TLS_SERVER_CA_CERT_DATA" . "ca.crt") -}}
  {{- end -}}
  {{- with $tls.clientSecret -}}
    {{- include "longthread.fromSecret" (list $ "TEMPORAL_TLS_CLIENT_CERT_DATA" . "tls.crt") -}}
    {{- include "longthread.fromSecret" (list $ "TEMPORAL_TLS_CLIENT_KEY_DATA" . "tls.key") -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Gateway and workers share the setting: a worker makes a URL, and the gateway serves it. */}}
{{- define "longthread.configureEvents" -}}
{{- $url := trimSuffix "/" .events.url -}}
{{- if $url -}}
  {{- if ne $url (.config.http.public_url | default $url | trimSuffix "/") -}}
    {{- fail (printf "agents.%s.events.url and [http] public_url in its configToml differ. They are one setting, so remove the second." .key) -}}
  {{- end -}}
  {{- range $key, $other := omit .root.Values.agents .key -}}
    {{- if and (dig "enabled" true $other) (eq $url (dig "events" "url" "" $other | trimSuffix "/")) -}}
      {{- fail (printf "The bots %s and %s have the same events.url. Give each its own host or path, such as %s/%s." $.key $key $url $key) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set .config.http "public_url" $url -}}
{{- else if .events.ingress.enabled -}}
  {{- fail (printf "The Ingress needs an address. Set agents.%s.events.url, such as https://bot.example.com." .key) -}}
{{- end -}}
{{- end -}}

{{/* Chooses the preset, and passes on to the agent each variable that is not longthread's own. */}}
{{- define "longthread.configureAgent" -}}
{{- $agent := .config.agent -}}
{{- $presets := .root.Files.Get "presets.yaml" | fromYaml -}}
{{- $bundled := hasKey $presets .key | ternary .key "kiro" -}}
{{- range $name, $preset := $presets -}}
  {{- if has (base ($agent.command | default "")) $preset.commands -}}
    {{- $bundled = $name -}}
  {{- end -}}
{{- end -}}
{{- $_ := set . "bundled" ($agent.preset | default $bundled) -}}
{{- $_ = set . "login" (dig .bundled "login" "" $presets) -}}
{{- if not $agent.command -}}
  {{- $_ = set $agent "preset" .bundled -}}
{{- end -}}
{{- /* So that /use hands a thread over in the same folder. */ -}}
{{- range .config.agents -}}
  {{- $_ = merge . (pick $agent "working_dir" "confine") -}}
{{- end -}}

{{- $settings := toToml .config -}}
{{- range $name, $_ := .variables -}}
  {{- if not (or (regexMatch "^(DISCORD|SLACK|TEMPORAL|LONGTHREAD)_" $name) (regexMatch (printf `\$\{\s*%s\s*\}` (regexQuoteMeta $name)) $settings)) -}}
    {{- $_ := set $agent "inherit_env" (append ($agent.inherit_env | default list) $name) -}}
  {{- end -}}
{{- end -}}
{{- end -}}
