// The scripted agent's MCP client, written by hand so that the agent starts quickly.
// https://modelcontextprotocol.io/specification/2025-06-18/basic/transports#streamable-http

export interface McpServer {
  name: string;
  url: string;
  headers: { name: string; value: string }[];
}

const VERSION = '2025-06-18';

/** Calls a tool, and gives `result: TEXT` or `refused: TEXT`. */
export async function callTool(server: McpServer | undefined, name: string, input: object) {
  if (!server) return 'refused: there is no such server';
  const headers = new Headers(server.headers.map(({ name, value }) => [name, value]));
  headers.set('content-type', 'application/json');
  headers.set('accept', 'application/json, text/event-stream');

  const post = async (message: object) => {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    const response = await fetch(server.url, { method: 'POST', headers, body });
    const text = await response.text();
    if (!response.ok) return { error: { message: `HTTP ${response.status} ${text}` } };
    const session = response.headers.get('mcp-session-id');
    if (session) headers.set('mcp-session-id', session);
    const events = text.match(/(?<=^data: ?)\{.*/gm);
    return JSON.parse(events?.at(-1) ?? (text || '{}'));
  };

  const clientInfo = { name: 'scripted-agent', version: '1' };
  const params = { protocolVersion: VERSION, capabilities: {}, clientInfo };
  const opening = await post({ id: 1, method: 'initialize', params });
  if (opening.error) return `refused: ${opening.error.message}`;
  headers.set('mcp-protocol-version', VERSION);
  await post({ method: 'notifications/initialized' });

  const call = { id: 2, method: 'tools/call', params: { name, arguments: input } };
  const { result, error } = await post(call);
  if (error) return `refused: ${error.message}`;
  const text = result.content.map((block: { text?: string }) => block.text).join('\n');
  return `${result.isError ? 'refused' : 'result'}: ${text}`;
}
