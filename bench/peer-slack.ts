import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { SlackSimulator, type SlackOptions } from '../test/support/slack/simulator.ts';

/**
 * The Slack simulator, with two things that Slack accepts and only peers send: `markdown_text` for a
 * whole message, and a stream that starts empty. https://docs.slack.dev/reference/methods/chat.postMessage
 */
export async function startSlackForPeers(options: SlackOptions): Promise<SlackSimulator> {
  const server = createServer({ noDelay: true, keepAliveTimeout: 600_000 });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const simulator = new SlackSimulator(server, options);
  const [serve] = server.listeners('request');
  server.removeAllListeners('request').on('request', (request, response) => {
    restate(request).then(
      (restated) => serve!(restated, response),
      () => response.destroy(),
    );
  });
  return simulator;
}

async function restate(request: IncomingMessage): Promise<Readable> {
  const { url, headers, socket } = request;
  const args = new URLSearchParams(await text(request));
  const markdown = args.get('markdown_text');
  if (markdown) args.set('blocks', JSON.stringify([{ type: 'markdown', text: markdown }]));
  if (url?.endsWith('startStream') && !args.has('chunks')) {
    args.set('chunks', JSON.stringify([{ type: 'markdown_text', text: ' ' }]));
  }
  return Object.assign(Readable.from([Buffer.from(args.toString())]), { url, headers, socket });
}
