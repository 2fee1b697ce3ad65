import type { McpServer } from '@agentclientprotocol/sdk';
import type { Connection } from './connection.ts';

const OUR_SERVER = 'longthread';

/** https://agentclientprotocol.com/protocol/session-setup#mcp-servers */
export function mcpServersOf(connection: Connection): McpServer[] {
  const { host, token } = connection;
  if (!host.tools || !token) return [];
  if (!connection.introduction?.agentCapabilities?.mcpCapabilities?.http) {
    const { name } = connection.agent;
    if (!host.tools.lackedBy.has(name)) {
      host.log.warn({ agent: name }, 'The agent takes no MCP server over HTTP, so it has no tools');
    }
    host.tools.lackedBy.add(name);
    return [];
  }
  const headers = [{ name: 'Authorization', value: `Bearer ${token}` }];
  return [{ type: 'http', name: OUR_SERVER, url: host.tools.url, headers }];
}
