import { agentSchema, defaultAgentName, resolveAgent, type AgentSettings } from './agent.ts';
import type { McpServers } from './mcp-servers.ts';
import { PLATFORM_NAMES, type PlatformName } from './platforms.ts';
import { serversByProject } from './projects.ts';
import type { SettingsFile } from './schema.ts';

/** config.toml as the program uses it: defaults filled in, paths absolute, durations in ms. */
export interface Settings extends Omit<SettingsFile, 'agent' | 'agents'> {
  agents: Record<string, AgentSettings>;
  /** A key of `agents`. */
  default_agent: string;
  /** The `mcp_servers` of each `[projects.<name>]`. */
  project_servers: ReadonlyMap<string, McpServers>;
}

export type { AccessSettings } from './platforms.ts';
export type DiscordSettings = NonNullable<Settings['discord']>;
export type SlackSettings = NonNullable<Settings['slack']>;
export type PoolSettings = Settings['pool'];
export type ReactionSettings = Settings['reactions'];
export type TemporalSettings = Settings['temporal'];

/** The platforms that are enabled, each with its section. */
export function platformsIn(
  settings: Settings,
): { name: PlatformName; section: NonNullable<Settings[PlatformName]> }[] {
  return PLATFORM_NAMES.flatMap((name) =>
    settings[name] ? { name, section: settings[name] } : [],
  );
}
export type HttpSettings = Settings['http'];

/** Tried first when a port is not set. These move when taken; a port that was set does not. */
export const DEFAULT_PORTS = { temporal: 7233, temporalUi: 8233, http: 8420 } as const;

export function resolveSettings(
  { agent, agents, ...file }: SettingsFile,
  toPath: (path: string) => string,
): Settings {
  // With no [agent], the first of [agents.*] is the default; with neither, the default preset.
  const named = Object.entries(agents);
  const main = agent ?? named[0]?.[1] ?? agentSchema.parse({});
  const default_agent = (agent ? undefined : named[0]?.[0]) ?? defaultAgentName(main);
  const all = Object.entries({ [default_agent]: main, ...agents });

  return {
    ...file,
    state_dir: toPath(file.state_dir),
    temporal: { ...file.temporal, tls: resolveTls(file.temporal.tls, toPath) },
    default_agent,
    project_servers: serversByProject(file.projects, toPath),
    agents: Object.fromEntries(all.map(([name, keys]) => [name, resolveAgent(name, keys, toPath)])),
  };
}

function resolveTls(
  tls: TemporalSettings['tls'],
  toPath: (path: string) => string,
): TemporalSettings['tls'] {
  if (typeof tls !== 'object') return tls;
  return {
    ...tls,
    ca_file: tls.ca_file && toPath(tls.ca_file),
    cert_file: tls.cert_file && toPath(tls.cert_file),
    key_file: tls.key_file && toPath(tls.key_file),
  };
}
