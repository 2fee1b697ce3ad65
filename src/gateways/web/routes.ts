import { Hono } from 'hono';
import { streamSSE, type SSEStreamingApi } from 'hono/streaming';
import { z } from 'zod';
import { ChatError } from '../../chat/chat.ts';
import { wait } from '../../chat/wait.ts';
import { LIMITS } from '../../contracts/limits.ts';
import type { WebListener } from './listener.ts';
import type { Store } from './store.ts';
import { Splicer, UPLOAD_LIMITS, type MessagePage, type Overview } from './wire.ts';

const PAGE = 50;
/** The page takes a longer silence for a dead connection. */
const HEARTBEAT_MS = 10_000;

const Id = z.string().regex(/^[\w-]{1,64}$/);
const Count = z.coerce.number().int().nonnegative();
const Said = z.object({
  id: Id.min(16),
  thread: Id.optional(),
  // Up to here a long message is kept, and refused in the thread as on any platform.
  text: z.string().trim().max(LIMITS.waitingCharacters),
  files: z.array(z.instanceof(File)).max(UPLOAD_LIMITS.files),
});
const Edit = z.object({ text: z.string().trim().min(1).max(LIMITS.promptCharacters) });
const Click = z.object({ id: z.string().max(100), value: z.string().max(4_000).optional() });

/** The browser chat's API. The console mounts it behind its login. */
export function chatRoutes(store: Store, listener: WebListener): Hono {
  return new Hono()
    .get('/', (c) => {
      const { revision } = store;
      const overview: Overview = {
        revision,
        threads: store.threads(),
        commands: listener.commands,
      };
      return c.json(overview);
    })
    .get('/changes', (c) => {
      const after = Count.parse(c.req.query('after'));
      // https://nginx.org/en/docs/http/ngx_http_proxy_module.html#proxy_buffering
      c.header('X-Accel-Buffering', 'no');
      return streamSSE(c, (stream) => follow(store, after, stream, listener.closing));
    })
    .get('/threads/:id', (c) => {
      const before = Count.parse(c.req.query('before') ?? Number.MAX_SAFE_INTEGER);
      const found = store.page(c.req.param('id'), before, PAGE + 1);
      const page: MessagePage = { messages: found.slice(0, PAGE), hasEarlier: found.length > PAGE };
      return c.json(page);
    })
    .delete('/threads/:id', async (c) => {
      await listener.deleteThread(Id.parse(c.req.param('id')));
      return c.json({});
    })
    .post('/messages', async (c) => {
      const form = await c.req.formData().catch(() => {
        throw new ChatError('rejected', 'Send the message as multipart/form-data.');
      });
      const said = Said.parse({ ...Object.fromEntries(form), files: form.getAll('file') });
      if (!said.text && said.files.length === 0) {
        throw new ChatError('rejected', 'The message is empty.');
      }
      const files = await Array.fromAsync(said.files, async (file) => ({
        name: file.name,
        contentType: file.type || undefined,
        data: await file.bytes(),
      }));
      // A form turns each line break into CRLF.
      const text = said.text.replaceAll('\r\n', '\n');
      return c.json({ thread: listener.say({ ...said, text, files }) });
    })
    .put('/messages/:id', async (c) => {
      await listener.revise(c.req.param('id'), Edit.parse(await c.req.json()).text);
      return c.json({});
    })
    .delete('/messages/:id', async (c) => {
      await listener.revise(c.req.param('id'), undefined);
      return c.json({});
    })
    .post('/messages/:id/clicks', async (c) => {
      const { id, value } = Click.parse(await c.req.json());
      await listener.click(c.req.param('id'), id, value);
      return c.json({});
    })
    .get('/files/:id', (c) => {
      const data = store.file(c.req.param('id'));
      if (!data) throw new ChatError('message-gone', 'The file is gone.');
      // Never its own type, under which a browser would run HTML or SVG.
      return c.body(data, 200, { 'Content-Type': 'application/octet-stream' });
    });
}

/** Reads from the store only as fast as the page takes it, so a slow page skips to the newest. */
async function follow(
  store: Store,
  after: number,
  stream: SSEStreamingApi,
  closing: AbortSignal,
): Promise<void> {
  const splicer = new Splicer();
  while (!closing.aborted && !stream.aborted) {
    const changes = store.changes(after, PAGE);
    const seen = store.revision;
    after = changes.at(-1)?.revision ?? after;
    await stream.writeSSE({ data: JSON.stringify(changes.map((change) => splicer.pack(change))) });
    if (changes.length === PAGE || store.revision > seen) continue;

    const woken = new AbortController();
    const signal = AbortSignal.any([woken.signal, closing]);
    store.addEventListener('change', () => woken.abort(), { signal: woken.signal });
    await wait(HEARTBEAT_MS, signal);
    woken.abort();
  }
}
