import { isDeepStrictEqual } from 'node:util';
import type { NewSessionRequest } from '@agentclientprotocol/sdk';
import { findTrustFlag, type AgentSettings } from '../config/agent.ts';
import type { McpServers } from '../config/mcp-servers.ts';
import type { Connection } from './connection.ts';
import { AgentError } from './errors.ts';
import { mcpServersOf } from './mcp-servers.ts';

/** Where one thread departs from its agent's settings. */
export interface Terms {
  cwd?: string;
  permissions?: AgentSettings['permissions'];
  instructions?: string;
  /** The project's, from this host's settings. One replaces the agent's of the same name. */
  mcpServers?: McpServers;
}

/** An agent's settings, as they hold for one thread. */
export type Assignment = AgentSettings & Pick<Terms, 'instructions'>;

export function assign(agent: AgentSettings, terms: Terms): Assignment {
  const { cwd = agent.working_dir, permissions = agent.permissions, instructions } = terms;
  const trustFlag = permissions !== 'allow' && findTrustFlag(agent);
  if (trustFlag) {
    throw new AgentError(
      `This project has permissions "${permissions}", but ${trustFlag} in the args of "${agent.name}" ` +
        'stops it from asking. Remove the flag on the host, and set permissions there instead.',
    );
  }
  const mcp_servers = { ...agent.mcp_servers, ...terms.mcpServers };
  return { ...agent, working_dir: cwd, permissions, instructions, mcp_servers };
}

/**
 * Permissions decide a process's flags and variables, so they cannot change after its start. Nor
 * can its MCP servers, which OpenCode shares among its sessions.
 */
export function launchesAlike(a: AgentSettings, b: AgentSettings): boolean {
  const sameServers = isDeepStrictEqual({ ...a.mcp_servers }, { ...b.mcp_servers });
  return a.name === b.name && a.permissions === b.permissions && sameServers;
}

/** https://agentclientprotocol.com/protocol/session-setup */
export function sessionParams(connection: Connection, agent: Assignment): NewSessionRequest {
  const text = systemPromptOf(connection, agent);
  const _meta = connection.token ? agent.preset?.ourTools?.sessionMeta : undefined;
  const params = {
    cwd: agent.working_dir,
    mcpServers: mcpServersOf(connection),
    ...(_meta && { _meta }),
  };
  if (!text) return params;
  return { ...params, systemPrompt: { mode: 'append', content: [{ type: 'text', text }] } };
}

/** The instructions, if this agent takes them as it opens a session. */
export function systemPromptOf(
  { introduction }: Connection,
  agent: Assignment,
): string | undefined {
  const isDeclared = introduction?.agentCapabilities?.sessionCapabilities?.systemPrompt;
  return isDeclared ? agent.instructions : undefined;
}
