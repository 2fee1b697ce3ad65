import { createMcpHandler, McpServer, type CallToolResult } from '@modelcontextprotocol/server';
import type { Logger } from 'pino';
import manifest from '../../package.json' with { type: 'json' };
import type { Mask } from '../config/mask.ts';
import { threadKey } from '../contracts/ids.ts';
import type { Desk } from '../turns/desk.ts';
import { askUser } from './ask-user.ts';
import type { EventUrls } from './event-url.ts';
import { sendFile } from './send-file.ts';
import type { ThreadLine } from './thread-line.ts';
import { Refusal, type Tool } from './tool.ts';
import { waitForEvent, wakeMe } from './waits.ts';
import type { Hidden } from './work-file.ts';

/** Far more than the longest arguments that a tool takes. */
const REQUEST_BYTES = 65_536;

const HINTS = {
  // The tools reach only their own thread. Codex reads these to decide whether to ask first.
  annotations: { destructiveHint: false, openWorldHint: false },
  // Or Claude Code hides them behind a search, and uses its own timer, which dies with its process.
  _meta: { 'anthropic/alwaysLoad': true },
};

export interface McpParts {
  /** The turn that the agent with this token is working on. */
  deskOf(token: string): Desk | undefined;
  line: ThreadLine;
  urls: EventUrls;
  hidden: Hidden;
  mask: Mask;
  log: Logger;
}

export type Mcp = (request: Request, token: string) => Promise<Response>;

/** Answers the MCP requests of agents whose tokens have been checked. It keeps no sessions. */
export function createMcp(parts: McpParts): Mcp {
  const tools: Tool[] = [wakeMe(parts), waitForEvent(parts), sendFile(parts), askUser(parts)];
  const handler = createMcpHandler(
    ({ authInfo }) => {
      const server = new McpServer(
        { name: manifest.name, version: manifest.version },
        // Or each agent would hold a stream open, to hear of changes that never come.
        { capabilities: { tools: { listChanged: false } } },
      );
      for (const tool of tools) {
        const { name, description, input: inputSchema } = tool;
        server.registerTool(name, { description, inputSchema, ...HINTS }, (input) =>
          call(tool, input, authInfo && parts.deskOf(authInfo.token), parts),
        );
      }
      return server;
    },
    {
      maxRequestBodySize: REQUEST_BYTES,
      onerror: (error) => parts.log.debug({ err: error }, 'Refused an MCP request'),
    },
  );
  return (request, token) =>
    handler.fetch(request, { authInfo: { token, clientId: 'agent', scopes: [] } });
}

async function call(
  tool: Tool,
  input: Record<string, unknown>,
  desk: Desk | undefined,
  { mask, log }: McpParts,
): Promise<CallToolResult> {
  const thread = desk && threadKey(desk.thread);
  const line = { audit: 'call', tool: tool.name, thread, turn: desk?.turnId };
  try {
    if (!desk) throw new Refusal('This tool works only while you are answering a message.');
    const { text, facts } = await tool.run(input, desk);
    log.info({ ...line, ...facts }, 'The agent called one of our tools');
    return { content: [{ type: 'text', text }] };
  } catch (error) {
    const isRefusal = error instanceof Refusal;
    if (isRefusal) log.info({ ...line, refused: error.message }, 'Refused a call of the agent’s');
    else log.error({ ...line, err: error }, 'One of our tools failed');
    const text = isRefusal ? mask.text(error.message) : 'It failed. longthread’s log says why.';
    return { content: [{ type: 'text', text }], isError: true };
  }
}
