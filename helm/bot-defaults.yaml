# The keys of `agents.<name>`, with their defaults. They are not in values.yaml, because
# `helm upgrade --reuse-values` would not see a key that a later chart adds there.

enabled: true

# --- Settings. These become config.toml, and each one's meaning is in docs/settings.md.

# Any settings at all, as TOML. The values below are laid over it.
configToml: ''

# A platform is on when it has any value, unless `enabled` is false. Its keys are those of
# config.toml in camelCase, such as allowedChannels and allowDm. In place of botToken and appToken,
# `existingSecret` names a Secret with the keys discord-bot-token, slack-bot-token, slack-app-token.
discord: {}
slack: {}
# Likewise in camelCase. stt.apiKey is kept in a Secret.
pool: {}
reactions: {}
markdown: {}
stt: {}
cronjobs: []

# [agent] takes: preset, command, args, workingDir, permissions, inheritEnv. With neither preset nor
# command, a bot that is named after a preset runs that, and any other runs Kiro.

# Variables for the agent. One that the settings use as ${NAME}, or whose name starts with DISCORD_,
# SLACK_, TEMPORAL_ or LONGTHREAD_, is longthread's own, and the agent does not get it.
env: {}
# The same, from Secrets: [{ name, secretName, secretKey }]
secretEnv: []
# Of these, the agent gets only its preset's own keys and what inheritEnv names.
envFrom: []
# Instructions, mounted in the working folder as AGENTS.md, CLAUDE.md and GEMINI.md.
agentsMd: ''

# --- Events: the URLs that an agent hands out with wait_for_event

events:
  # The address at which senders reach the bot, such as https://bot.example.com. It may have a path.
  # It becomes [http] public_url, and adds the Service <release>-<bot>-events, on port 80.
  # Empty: the URLs work only in the agent's own pod.
  url: ''
  # Passes <url>/events/ to that Service, and nothing else.
  ingress:
    enabled: false
    className: ''
    annotations: {}
    # For an https address, the Secret with its certificate. Empty: the controller's own.
    tlsSecret: ''

# --- Temporal

temporal:
  # Empty: one pod, with the embedded server. Else a gateway and a StatefulSet of workers.
  address: ''
  namespace: ''
  apiKey: ''
  # Or a Secret with the key temporal-api-key.
  existingSecret: ''
  tls:
    # An API key, or any key below, turns it on too.
    enabled: false
    serverName: ''
    # A Secret with the key ca.crt, for a server whose authority is private.
    caSecret: ''
    # A Secret with the keys tls.crt and tls.key, for mTLS.
    clientSecret: ''
  # The embedded server's.
  persistence: { enabled: true, existingClaim: '', storageClass: '', size: 2Gi }
  resources:
    requests: { cpu: 100m, memory: 384Mi }
    limits: { memory: 1Gi }

# Signs what is stored in Temporal. With neither key, one is made at install and then kept. Argo CD
# and `helm template` cannot look up the old one, so with them set one of these.
signingKey:
  value: ''
  # A Secret with the key signing-key.
  existingSecret: ''

# With temporal.address: how many workers, and the gateway's size.
workers: 1
gatewayResources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 768Mi }

# --- The pod that runs the agent

# A whole image name, in place of the chart's `image`.
image: ''
# /home/agent: logins, sessions and work.
persistence: { enabled: true, existingClaim: '', storageClass: '', size: 10Gi }
# Memory is worked out from the pool and this size of one agent. `resources` is laid over that.
sessionMemoryMi: 700
resources: {}
extraInitContainers: []
extraContainers: []
extraVolumes: []
extraVolumeMounts: []

# --- Every pod

imagePullSecrets: []
serviceAccountName: ''
automountServiceAccountToken: false
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  # Or every start would open the agent's private files to the group, and ssh would refuse its keys.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
containerSecurityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# Lets nothing in, and lets out only DNS, Temporal's port and the public internet.
networkPolicy:
  enabled: false
  # Peers that may reach the HTTP port, such as Prometheus.
  ingressFrom: []
  # Needed with events.url: the ingress controller, or the senders. They reach no worker.
  eventsFrom: []
  # More egress rules, such as for a private git server.
  extraEgress: []
