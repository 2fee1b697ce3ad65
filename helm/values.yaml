image:
  # Build the image from the Dockerfile, push it, and name it here.
  repository: longthread
  # The default is <chart's version>-<preset>, such as 0.1.0-kiro.
  tag: ''
  pullPolicy: IfNotPresent

# Objects are named <release>-<bot>. This replaces <release>.
fullnameOverride: ''

# One bot for each entry. bot-defaults.yaml lists the keys of an entry, with their defaults.
#
#   kiro:
#     discord:
#       botToken: ...
#       allowedChannels: ['123456789012345678']
agents: {}

# These keys of a bot can also be set here, for every bot at once: temporal, networkPolicy,
# imagePullSecrets, serviceAccountName, podSecurityContext and containerSecurityContext.
temporal: {}
