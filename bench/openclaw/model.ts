import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { startAgent } from '../bridges/agent-client.ts';
import type { AgentCommand } from '../bridges/setup.ts';
import { scriptsIn } from '../script.ts';

/**
 * OpenClaw is an agent itself, so the benchmark's agent stands behind it as its model.
 * https://platform.openai.com/docs/api-reference/chat-streaming
 */
export async function startModel(command: AgentCommand): Promise<{ url: string } & Disposable> {
  const agent = await startAgent(command);

  async function complete(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { messages, tools } = (await json(request)) as { messages: object[]; tools?: unknown };
    const send = (delta: object, finish_reason: string | null = null) => {
      const chunk = {
        object: 'chat.completion.chunk',
        choices: [{ index: 0, delta, finish_reason }],
      };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    // It also asks its model for titles and summaries, which are no turns, and come with no tools.
    const prompt = JSON.stringify(messages);
    if (tools && scriptsIn(prompt).length > 0)
      await agent.prompt('', prompt, { onText: (content) => send({ content }) });
    else send({ content: 'A thread' });
    send({}, 'stop');
    response.end('data: [DONE]\n\n');
  }

  const server = createServer({ noDelay: true }, (request, response) => {
    complete(request, response).catch((error: unknown) => {
      console.error(`OpenClaw's model failed on ${request.url}:`, error);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    [Symbol.dispose]() {
      server.close().closeAllConnections();
      agent.close();
    },
  };
}
