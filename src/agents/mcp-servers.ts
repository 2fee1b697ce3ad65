import type { McpServer } from '@agentclientprotocol/sdk';
import { findProgram } from '../config/find-program.ts';
import { OUR_SERVER, type McpServers } from '../config/mcp-servers.ts';
import type { Connection } from './connection.ts';

/**
 * The operator's servers and ours, as far as the agent can reach them.
 * https://agentclientprotocol.com/protocol/session-setup#mcp-servers
 */
export function mcpServersOf(connection: Connection): McpServer[] {
  const { agent, host, token, introduction, process } = connection;
  const servers: McpServers = { ...agent.mcp_servers };
  if (host.tools && token) {
    servers[OUR_SERVER] = { url: host.tools.url, headers: { Authorization: `Bearer ${token}` } };
  }

  return Object.entries(servers).flatMap(([name, server]): McpServer[] => {
    const leaveOut = (because: string): [] => {
      const warning = `The agent "${agent.name}" goes without the tools of "${name}": ${because}`;
      if (!host.warned?.has(warning)) host.log.warn(warning);
      host.warned?.add(warning);
      return [];
    };
    if ('url' in server) {
      return introduction?.agentCapabilities?.mcpCapabilities?.http
        ? [{ type: 'http', name, url: server.url, headers: pairs(server.headers) }]
        : leaveOut('it takes no MCP server over HTTP');
    }
    const command = findProgram(server.command, process.env);
    return command
      ? [{ name, command, args: server.args, env: pairs(server.env) }]
      : leaveOut(`${server.command} is not installed, or not on PATH`);
  });
}

function pairs(table: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(table).map(([name, value]) => ({ name, value }));
}
