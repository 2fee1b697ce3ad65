import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { pino } from 'pino';
import type { Upload } from '../../src/chat/post.ts';
import { listen } from '../../src/cli/listen.ts';
import { createMask } from '../../src/config/mask.ts';
import type { Receipt } from '../../src/temporal/threads.ts';
import { toolsApp } from '../../src/tools/app.ts';
import { EventUrls } from '../../src/tools/event-url.ts';
import type { Desk } from '../../src/turns/desk.ts';

export const SECRET = 'hunter2-hunter2';
export const THREAD = {
  platform: 'slack',
  id: 'C1:1700.01',
  channelId: 'C1',
  rootId: '1700.01',
  isDirect: false,
};

/** A line to a workflow that keeps each signal and gives the receipt that a test has set. */
export function recordingParts() {
  const parts = {
    signals: [] as any[],
    receipt: { kind: 'applied', text: undefined } as Receipt | undefined,
    lines: [] as Record<string, any>[],
    mask: createMask([SECRET]),
    log: pino({}, { write: (line: string): unknown => parts.lines.push(JSON.parse(line)) }),
    line: async (thread: object, signal: object): Promise<Receipt | undefined> => {
      parts.signals.push({ thread, ...signal });
      return parts.receipt;
    },
  };
  return parts;
}

/** The tools on a port, and the SDK's client. The token `busy` has a turn, and `spare` has none. */
export async function startTools(base = 'https://bot.example.com') {
  const stack = new AsyncDisposableStack();
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'tools-')));
  stack.defer(() => rmSync(root, { recursive: true }));
  const folder = join(root, 'work');
  mkdirSync(join(folder, 'state'), { recursive: true });
  const hidden = {
    files: [join(folder, 'config.toml'), join(folder, '.env')],
    folders: [join(folder, 'state')],
  };

  const asked: unknown[] = [];
  const sent: (Upload & { caption?: string })[] = [];
  const desk: Desk = {
    thread: THREAD,
    turnId: 'turn-1',
    folder,
    uploadBytes: 1000,
    ask: (question, choices) => asked.push({ question, choices }) > 0,
    send: async (file, caption) => void sent.push({ ...file, caption }),
  };
  const parts = recordingParts();
  const app = toolsApp({
    ...parts,
    hidden,
    urls: new EventUrls(base, 'key'),
    isLive: (token) => ['busy', 'spare'].includes(token),
    deskOf: (token) => (token === 'busy' ? desk : undefined),
  });
  const url = `http://127.0.0.1:${stack.use(await listen(app, '127.0.0.1', 0)).port}/mcp`;

  async function connect(token: string) {
    const client = new Client({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
    stack.defer(() => client.close());
    return client;
  }
  const busy = await connect('busy');

  /** Gives `result: TEXT` or `refused: TEXT`. */
  async function call(name: string, input: Record<string, unknown>, client = busy) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? 'refused' : 'result'}: ${(content as any)[0].text}`;
  }
  const dispose = { [Symbol.asyncDispose]: () => stack.disposeAsync() };
  return { url, root, folder, hidden, desk, parts, asked, sent, connect, call, ...dispose };
}
