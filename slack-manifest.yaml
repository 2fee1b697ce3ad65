# Paste this at https://api.slack.com/apps: Create New App, From a manifest. See docs/slack.md.
display_information:
  name: longthread
  description: Work with coding agents in Slack threads
features:
  bot_user:
    display_name: longthread
    always_online: false
  app_home:
    home_tab_enabled: false
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  agent_view: { agent_description: Runs a coding agent in each thread } # agent
  slash_commands:
    - command: /longthread
      description: Control longthread
      usage_hint: help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - assistant:write # agent
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:read
      - im:write
      - reactions:write
      - users:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
  event_subscriptions:
    bot_events:
      - agent_session_stopped # agent
      - message.channels
      - message.groups
      - message.im
