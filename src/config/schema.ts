// config.toml, key by key, with its defaults. docs/settings.md says what each one does.
import { z } from 'zod';
import { agentSchema, defaultAgentName } from './agent.ts';
import { cronSchema } from './cron.ts';
import * as field from './fields.ts';
import { discordSchema, slackSchema } from './platforms.ts';
import { projectsSchema } from './projects.ts';

const pool = field.section({
  max_sessions: field.wholeNumber(10, 1),
  session_ttl_hours: field.positiveNumber(24),
  warm: field.wholeNumber(1),
  stall_timeout_secs: field.positiveNumber(900),
  host_timeout_secs: field.positiveNumber(120),
  drain_secs: field.wholeNumber(20),
});

const emojis = field.section({
  queued: field.text('👀'),
  thinking: field.text('🤔'),
  tool: field.text('🔥'),
  coding: field.text('👨\u200d💻'),
  web: field.text('⚡'),
  done: field.text('🆗'),
  error: field.text('😱'),
});

const timing = field.section({
  debounce_ms: field.wholeNumber(700),
  stall_soft_ms: field.wholeNumber(10_000),
  stall_hard_ms: field.wholeNumber(30_000),
  done_hold_ms: field.wholeNumber(1500),
  error_hold_ms: field.wholeNumber(2500),
});

const reactions = field.section({
  enabled: field.flag(true),
  remove_after_reply: field.flag(false),
  tool_display: field.choice(['compact', 'full', 'none'], { off: 'none', hidden: 'none' }),
  emojis: field.withDefaults(emojis),
  timing: field.withDefaults(timing),
});

const markdown = field.section({ tables: field.choice(['code', 'bullets', 'off']) });

const stt = field.section({
  enabled: field.flag(false),
  api_key: field.optionalText,
  base_url: field.url('https://api.groq.com/openai/v1'),
  model: field.text('whisper-large-v3-turbo'),
  echo_transcript: field.flag(true),
});

const tlsFiles = field
  .section({
    ca_file: field.optionalText,
    cert_file: field.optionalText,
    key_file: field.optionalText,
    server_name: field.optionalText,
  })
  .refine(
    (tls) => !tls.cert_file === !tls.key_file,
    'needs both cert_file and key_file, or neither.',
  );

const temporal = field.section({
  address: field.optionalText.refine(
    (address) => !address?.includes('://'),
    'must be a host and port with no scheme, such as "temporal:7233".',
  ),
  namespace: field.text('default'),
  api_key: field.optionalText,
  tls: z
    .union([field.optionalFlag, tlsFiles], 'must be true, false or a [temporal.tls] table.')
    .optional(),
  signing_key: field.optionalText.refine(
    (key) => key === undefined || key.length >= 16,
    'is short enough to guess. Use 16 characters or more: openssl rand -hex 32',
  ),
  retention_days: field.wholeNumber(30, 1),
  port: field.port,
  ui_port: field.port,
  ui_url: field.optionalUrl('https://temporal.example.com'),
});

const http = field.section({
  host: field.text('127.0.0.1'),
  port: field.port,
  console: field.flag(true),
  public_url: field.optionalUrl('https://bot.example.com'),
});

const fileKeys = field.section({
  name: field
    .text('longthread')
    .refine((name) => field.SAFE_NAME.test(name), field.SAFE_NAME_ADVICE),
  state_dir: field.text('~/.longthread'),
  catch_up_ask_after: field.duration('1h'),
  discord: discordSchema.optional(),
  slack: slackSchema.optional(),
  agent: agentSchema.optional(),
  agents: z
    .record(z.string().regex(field.SAFE_NAME), agentSchema, {
      error: ({ code }) =>
        code === 'invalid_key'
          ? field.SAFE_NAME_ADVICE
          : 'must be tables, such as [agents.review].',
    })
    .default({}),
  pool: field.withDefaults(pool),
  reactions: field.withDefaults(reactions),
  markdown: field.withDefaults(markdown),
  stt: field.withDefaults(stt),
  cron: cronSchema,
  projects: projectsSchema,
  temporal: field.withDefaults(temporal),
  http: field.withDefaults(http),
});

export type SettingsFile = z.output<typeof fileKeys>;

function checkAgents({ agent, agents }: SettingsFile, context: z.RefinementCtx): void {
  for (const [name, { preset, command }] of Object.entries(agents)) {
    const report = (message: string): void =>
      context.addIssue({ code: 'custom', path: ['agents', name], message });
    if (!preset && !command) report('needs a preset or a command, such as preset = "claude".');
    if (agent && name === defaultAgentName(agent)) {
      report('has the name that [agent] already goes by. Give it another.');
    }
  }
}

export const fileSchema = fileKeys.superRefine(checkAgents, field.onceValid('agent', 'agents'));
