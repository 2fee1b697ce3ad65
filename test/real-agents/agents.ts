import { openCodeEnv } from '../support/opencode.ts';

/** How to point one real agent at the mock model, and what to expect of it. */
export interface RealAgent {
  env(url: string, home: string): Record<string, string>;
  /** Files to write under its HOME. */
  files?(url: string): Record<string, string>;
  /** The model's call that runs a shell command. */
  shell(command: string): { name: string; input: object };
  /** What it puts before the names of our tools. */
  toolPrefix: string;
  /** One of our tools that it keeps from its model. */
  hides?: string;
  /** Whether the time at which a rate limit ends gets through it. */
  namesReset: boolean;
  /** The modes that people may pick under `ask`. */
  modes: string[];
  /** A model to pick, and its name at the provider. */
  pick?: { value: string | RegExp; sent: string | RegExp };
  steers: boolean;
  lists: boolean;
}

const description = 'Run a command';
const SESSION_MODES = 'https://agentclientprotocol.com/protocol/session-modes';

export const AGENTS: Record<string, RealAgent> = {
  opencode: {
    env: (url, home) => openCodeEnv(home, url),
    shell: (command) => ({ name: 'bash', input: { command, description } }),
    toolPrefix: 'longthread_',
    namesReset: true,
    modes: ['build', 'plan'],
    pick: { value: 'mock/m2', sent: 'm2' },
    steers: false,
    lists: true,
  },
  claude: {
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    shell: (command) => ({ name: 'Bash', input: { command, description } }),
    toolPrefix: 'mcp__longthread__',
    namesReset: true,
    modes: ['default', 'plan'],
    pick: { value: 'haiku', sent: 'haiku' },
    steers: true,
    lists: true,
  },
  codex: {
    env: () => ({ MOCK_KEY: 'dummy' }),
    // With the name of a built-in model, the mock is shown no tools.
    files: (url) => ({
      '.codex/config.toml': `model = "m1"
        model_provider = "mock"
        [model_providers.mock]
        name = "mock"
        base_url = "${url}/v1"
        env_key = "MOCK_KEY"
        wire_api = "responses"`,
    }),
    // It asks only to leave its own sandbox.
    shell: (cmd) => ({
      name: 'exec_command',
      input: { cmd, sandbox_permissions: 'require_escalated', justification: description },
    }),
    toolPrefix: 'mcp__longthread.',
    namesReset: false,
    modes: ['read-only'],
    pick: { value: /^gpt-/, sent: /^gpt-/ },
    steers: true,
    lists: true,
  },
  gemini: {
    env: (url) => ({
      GEMINI_API_KEY: 'dummy',
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_MODEL: 'gemini-2.5-flash',
      // In a folder that it does not trust, it ignores all MCP servers.
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
    }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    shell: (command) => ({ name: 'run_shell_command', input: { command, description } }),
    toolPrefix: 'mcp_longthread_',
    // Under ACP it drops its own tool of this name, and ours with it.
    hides: 'ask_user',
    namesReset: true,
    modes: ['default', 'plan'],
    pick: { value: /^gemini.*pro/, sent: 'pro' },
    steers: false,
    lists: false,
  },
  // With a provider of one's own it offers no models.
  copilot: {
    env: (url) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_MODEL: 'gpt-4.1',
    }),
    shell: (command) => ({ name: 'bash', input: { command, description } }),
    toolPrefix: 'longthread-',
    namesReset: true,
    modes: [`${SESSION_MODES}#agent`, `${SESSION_MODES}#plan`],
    steers: false,
    lists: true,
  },
};
