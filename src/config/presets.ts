import { OUR_SERVER } from './mcp-servers.ts';

/** All that is particular to one coding agent. */
export interface Preset {
  label: string;
  /** 0xRRGGBB. */
  colour: number;
  command: string;
  args: string[];
  /** Executable names that identify this agent. */
  commands: string[];
  /** Flags that stop it asking for permission. The `allow` policy adds the first. */
  trustFlags: string[];
  /** Beside this argument it refuses those flags, so `allow` only answers yes. */
  refusesTrustWith?: string;
  /** Names or patterns of the variables that it inherits from the bridge. */
  keyEnv: string[];
  /** A shell line that installs it. */
  install: string;
  /** A shell line that logs it in. */
  login: string;
  /** It is the agent's ordinary prompt, which /auth cannot drive. */
  loginNeedsTerminal?: boolean;
  /** A shell line that continues the session `{id}`, when run in the session's folder. */
  resume?: string;
  /**
   * What makes it ask, under `ask` and `deny`: variables, the session's first mode, and the only
   * modes that people may then pick. Without `modes` they may pick all but a `TRUSTING_MODE`.
   */
  ask?: { env?: Record<string, string>; mode?: string; modes?: RegExp };
  /** What lets it call our own tools unasked: arguments, or the `_meta` with which a session opens. */
  ourTools?: { args?: string[]; sessionMeta?: Record<string, unknown> };
  /** Its running cost starts again from zero in each process. */
  costRestarts?: boolean;
  /** Its tokens are the session's so far, and not the turn's. */
  tokensAccumulate?: boolean;
  /** The title of its tool that draws. The images of any other tool are only for the model. */
  imageTool?: string;
  /** Variables that it always gets, unless the agent's own `env` has them. */
  env?: Record<string, string>;
  /** Variables that get a new random password for each process. */
  passwordEnv?: string[];
  /** An ACP login method to use when the agent wants a login and one of these variables is set. */
  authenticate?: { methodId: string; withEnv: string[] };
}

/** What agents call the modes in which they stop asking. */
export const TRUSTING_MODE =
  /yolo|bypass|danger|trust|full.?access|accept.?edits|allow.?all|(do.?n.?t|never|no).?ask|(\b|_)auto/i;

/** Launch lines follow https://github.com/agentclientprotocol/registry. */
export const PRESETS: Record<string, Preset> = {
  kiro: {
    label: 'Kiro',
    colour: 0x9046ff,
    command: 'kiro-cli',
    args: ['acp'],
    commands: ['kiro-cli', 'kiro-cli-chat'],
    trustFlags: ['--trust-all-tools', '-a'],
    // https://github.com/kirodotdev/Kiro/issues/10761
    refusesTrustWith: '--agent-engine=v3',
    keyEnv: ['KIRO_API_KEY'],
    install: 'curl -fsSL https://cli.kiro.dev/install | bash',
    login: 'kiro-cli login --use-device-flow',
    resume: 'kiro-cli chat --resume-id {id}',
  },
  claude: {
    label: 'Claude Code',
    colour: 0xd97757,
    command: 'claude-agent-acp',
    args: [],
    commands: ['claude-agent-acp', 'claude-code-acp'],
    trustFlags: [],
    keyEnv: [
      'ANTHROPIC_API_KEY',
      'ANTHROPIC_AUTH_TOKEN',
      'ANTHROPIC_BASE_URL',
      'CLAUDE_CODE_OAUTH_TOKEN',
      'CLAUDE_CONFIG_DIR',
    ],
    install: 'npm install -g @agentclientprotocol/claude-agent-acp',
    login: 'claude-agent-acp --cli auth login',
    resume: 'claude-agent-acp --cli --resume {id}',
    // It starts in the mode `auto`, which runs shell commands unasked.
    ask: { mode: 'default', modes: /^(default|plan)$/ },
    ourTools: {
      sessionMeta: { claudeCode: { options: { allowedTools: [`mcp__${OUR_SERVER}`] } } },
    },
    costRestarts: true,
  },
  codex: {
    label: 'Codex',
    colour: 0x10a37f,
    command: 'codex-acp',
    args: [],
    commands: ['codex-acp'],
    trustFlags: [],
    keyEnv: ['CODEX_API_KEY', 'OPENAI_API_KEY', 'CODEX_HOME'],
    install: 'npm install -g @agentclientprotocol/codex-acp @openai/codex',
    login: 'codex login --device-auth',
    resume: 'codex resume {id}',
    // Even so, it runs commands unasked in its own sandbox, and asks only to leave that.
    ask: { mode: 'read-only', modes: /^read-only$/ },
    imageTool: 'Image generation',
    // A key in the environment is not used until the client names this method.
    authenticate: { methodId: 'api-key', withEnv: ['CODEX_API_KEY', 'OPENAI_API_KEY'] },
  },
  gemini: {
    label: 'Gemini',
    colour: 0x4285f4,
    command: 'gemini',
    args: ['--acp'],
    commands: ['gemini'],
    trustFlags: ['--yolo', '-y', '--approval-mode=yolo'],
    keyEnv: ['GEMINI_API_KEY', 'GEMINI_MODEL', 'GOOGLE_API_KEY', 'GOOGLE_CLOUD_PROJECT'],
    install: 'npm install -g @google/gemini-cli',
    login: 'NO_BROWSER=true gemini',
    loginNeedsTerminal: true,
    resume: 'gemini --resume {id}',
    // It takes the place of `tools.allowed` in Gemini's settings. Its policy files still hold.
    ourTools: { args: [`--allowed-tools=mcp_${OUR_SERVER}_*`] },
    ask: { mode: 'default', modes: /^(default|plan)$/ },
  },
  opencode: {
    label: 'OpenCode',
    colour: 0xe0a526,
    command: 'opencode',
    args: ['acp'],
    commands: ['opencode'],
    trustFlags: [],
    keyEnv: [
      'OPENCODE_*',
      'ANTHROPIC_API_KEY',
      'OPENAI_API_KEY',
      'OPENROUTER_API_KEY',
      'GEMINI_API_KEY',
    ],
    install: 'npm install -g opencode-ai',
    login: 'opencode auth login',
    resume: 'opencode --session {id}',
    // OpenCode merges this over its config, so OPENCODE_CONFIG_CONTENT stays the user's own.
    // It also overrides general `deny` rules, but not those of an agent, which come later still.
    // https://opencode.ai/v1/docs/permissions
    ask: {
      env: { OPENCODE_PERMISSION: '{"bash":{"*":"ask"},"edit":{"*":"ask"},"webfetch":"ask"}' },
    },
    // It waits out a rate limit in silence, and only its log tells.
    env: { OPENCODE_PRINT_LOGS: '1', OPENCODE_LOG_LEVEL: 'ERROR' },
    // `opencode acp` also serves an HTTP API on loopback, which is open unless it has a password.
    passwordEnv: ['OPENCODE_SERVER_PASSWORD'],
  },
  copilot: {
    label: 'Copilot',
    colour: 0xc04fc9,
    command: 'copilot',
    args: ['--acp'],
    commands: ['copilot'],
    trustFlags: ['--allow-all-tools', '--allow-all', '--yolo'],
    // It also reads GH_TOKEN and GITHUB_TOKEN, but those are often meant for other programs.
    keyEnv: ['COPILOT_GITHUB_TOKEN'],
    install: 'npm install -g @github/copilot',
    login: 'copilot login --device-code',
    resume: 'copilot --resume={id}',
    ask: { modes: /#(agent|plan)$/ },
    ourTools: { args: [`--allow-tool=${OUR_SERVER}`] },
    tokensAccumulate: true,
  },
  cursor: {
    label: 'Cursor',
    colour: 0x7d8aa0,
    command: 'cursor-agent',
    args: ['acp'],
    commands: ['cursor-agent'],
    trustFlags: ['--force', '-f', '--yolo'],
    keyEnv: ['CURSOR_API_KEY'],
    install: 'curl -fsS https://cursor.com/install | bash',
    login: 'NO_OPEN_BROWSER=1 cursor-agent login',
    // Only with a key: signed out, it never answers. https://github.com/screenpipe/screenpipe/pull/6455
    authenticate: { methodId: 'cursor_login', withEnv: ['CURSOR_API_KEY'] },
  },
  antigravity: {
    label: 'Antigravity',
    colour: 0x19b5c9,
    command: 'agy',
    args: ['acp'],
    commands: ['agy'],
    trustFlags: ['--dangerously-skip-permissions'],
    keyEnv: ['GEMINI_API_KEY'],
    install: 'curl -fsSL https://antigravity.google/cli/install.sh | bash',
    login: 'agy acp --login',
    ask: { mode: 'default', modes: /^(default|plan)$/ },
    authenticate: { methodId: 'gemini-api-key', withEnv: ['GEMINI_API_KEY'] },
  },
};
