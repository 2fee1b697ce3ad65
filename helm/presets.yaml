# Made by scripts/generate.ts.
kiro:
  commands:
    - kiro-cli
    - kiro-cli-chat
  login: kiro-cli login --use-device-flow
claude:
  commands:
    - claude-agent-acp
    - claude-code-acp
  login: claude-agent-acp --cli auth login
codex:
  commands:
    - codex-acp
  login: codex login --device-auth
gemini:
  commands:
    - gemini
  login: NO_BROWSER=true gemini
opencode:
  commands:
    - opencode
  login: opencode auth login
copilot:
  commands:
    - copilot
  login: copilot login --device-code
cursor:
  commands:
    - cursor-agent
  login: NO_OPEN_BROWSER=1 cursor-agent login
antigravity:
  commands:
    - agy
  login: agy acp --login
