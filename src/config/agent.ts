import { basename } from 'node:path';
import { z } from 'zod';
import * as field from './fields.ts';
import { mcpServersSchema, resolveServers, type McpServers } from './mcp-servers.ts';
import { PRESETS, type Preset } from './presets.ts';

/** An `[agent]` or `[agents.<name>]` table, with its preset filled in. */
export interface AgentSettings {
  name: string;
  preset: Preset | undefined;
  command: string;
  args: string[];
  working_dir: string;
  env: Record<string, string>;
  inherit_env: string[];
  permissions: 'ask' | 'allow' | 'deny';
  confine: 'auto' | 'required' | 'off';
  /** A shell line that logs the agent in. */
  auth_command?: string;
  prices?: Prices;
  mcp_servers?: McpServers;
}

const DEFAULT_PRESET = 'kiro';

const PRICE_ADVICE = 'must be US dollars for a million tokens, such as 3 or 0.25.';
const price = z.number(PRICE_ADVICE).nonnegative(PRICE_ADVICE);
const rates = { input: price, output: price, cached_input: price.optional() };
const prices = field
  .section({
    ...rates,
    models: z
      .record(z.string(), field.section(rates), 'must be a table of prices, by model.')
      .optional(),
  })
  .partial()
  .refine(
    ({ input, output }) => (input === undefined) === (output === undefined),
    'needs both input and output, such as { input = 3, output = 15 }.',
  );
export type Prices = z.output<typeof prices>;

const agentKeys = field.section({
  preset: field.optionalChoice(Object.keys(PRESETS)),
  command: field.optionalText,
  args: field.list(field.verbatim).optional(),
  working_dir: field.text('~/longthread-work'),
  env: field.namedValues.default({}),
  inherit_env: field.list(field.requiredText).default([]),
  permissions: field.optionalChoice(['ask', 'allow', 'deny']),
  auth_command: field.optionalText,
  confine: field.choice(['auto', 'required', 'off']),
  prices: prices.optional(),
  mcp_servers: mcpServersSchema.optional(),
});

type AgentKeys = z.output<typeof agentKeys>;

export const agentSchema = agentKeys.superRefine(
  (agent, context) => {
    const trustFlag = findTrustFlag({ ...agent, preset: presetOf(agent) });
    if (!trustFlag || (agent.permissions ?? 'allow') === 'allow') return;
    context.addIssue({
      code: 'custom',
      path: ['permissions'],
      message: `is "${agent.permissions}", but ${trustFlag} in args stops the agent from asking. Remove the flag, or set permissions = "allow".`,
    });
  },
  field.onceValid('preset', 'command', 'args', 'permissions'),
);

function programName(command: string): string {
  return basename(command).replace(/\.(exe|cmd)$/i, '');
}

function presetOfCommand(command: string): string | undefined {
  const program = programName(command);
  return Object.entries(PRESETS).find(([, { commands }]) => commands.includes(program))?.[0];
}

function presetName({ preset, command }: AgentKeys): string | undefined {
  return preset ?? (command === undefined ? DEFAULT_PRESET : presetOfCommand(command));
}

function presetOf(agent: AgentKeys): Preset | undefined {
  return PRESETS[presetName(agent) ?? ''];
}

/** The flag in an agent's own arguments that stops it from asking, if there is one. */
export function findTrustFlag(
  agent: Partial<Pick<AgentSettings, 'command' | 'args' | 'preset'>>,
): string | undefined {
  const { command, args = [], preset } = agent;
  const isWrapped = command !== undefined && presetOfCommand(command) === undefined;
  // Behind a wrapper only an unmistakable flag counts: the -y of `npx -y` is not Gemini's.
  const trustFlags = isWrapped
    ? Object.values(PRESETS)
        .flatMap((preset) => preset.trustFlags)
        .filter((flag) => /trust|yolo|allow-all|dangerously/.test(flag))
    : (preset?.trustFlags ?? []);
  const spellings = args.flatMap((arg, index) => [arg, `${arg}=${args[index + 1]}`]);
  return trustFlags.find((flag) => spellings.includes(flag));
}

/** `[agent]` has no name of its own, so it takes its preset's, else its program's. */
export function defaultAgentName(agent: AgentKeys): string {
  return presetName(agent) ?? programName(agent.command ?? '').replaceAll(/[^\w.-]/g, '-');
}

export function resolveAgent(
  name: string,
  agent: AgentKeys,
  toPath: (path: string) => string,
): AgentSettings {
  const preset = presetOf(agent);
  const command = agent.command ?? preset?.command ?? name;
  return {
    ...agent,
    name,
    preset,
    // A bare name is left for PATH to find.
    command: command.includes('/') ? toPath(command) : command,
    args: agent.args ?? preset?.args ?? [],
    working_dir: toPath(agent.working_dir),
    mcp_servers: agent.mcp_servers && resolveServers(agent.mcp_servers, toPath),
    permissions: agent.permissions ?? (findTrustFlag({ ...agent, preset }) ? 'allow' : 'ask'),
    auth_command: agent.auth_command ?? (preset?.loginNeedsTerminal ? undefined : preset?.login),
  };
}
