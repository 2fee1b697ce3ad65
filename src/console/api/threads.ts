import { randomUUID } from 'node:crypto';
import { WorkflowNotFoundError } from '@temporalio/client';
import type { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import type { ThreadRef } from '../../chat/places.ts';
import { LIMITS } from '../../contracts/limits.ts';
import { askHost } from '../../temporal/hosts.ts';
import { audit, temporalApi, type ApiParts } from './parts.ts';
import { readMemo, ThreadIndex } from './thread-index.ts';
import { abridged, readTurns } from './thread-turns.ts';
import type { Outcome, ThreadDetail, ThreadRow } from './wire.ts';

const Search = z.object({
  search: z.string().max(200).default(''),
  page: z.coerce.number().int().min(0).default(0),
});
const Key = z.string().max(200);

/** Each names what was on the screen, so that a late click cannot hit the next turn, question or wait. */
const Wish = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('cancel'), turnId: Key }),
  z.object({ kind: z.literal('decision'), questionId: Key, pick: Key }),
  z.object({
    kind: z.literal('reply'),
    questionId: Key,
    pick: Key,
    text: z.string().trim().min(1).max(LIMITS.quoteCharacters).optional(),
  }),
  z.object({ kind: z.literal('unwait'), waitId: Key }),
  z.object({ kind: z.literal('reset') }),
]);

const GONE = 'There is no such thread. It may have been deleted.';

export function threadsApi(parts: ApiParts): Hono {
  const { temporal, threads, settings, admin, mask } = parts;
  const { client, bot } = temporal;
  const index = new ThreadIndex(temporal);

  const find = async (key: string): Promise<{ id: string; row: ThreadRow; thread: ThreadRef }> => {
    const id = `${bot}:thread:${Key.parse(key)}`;
    try {
      const { memo, status } = await client.workflow.getHandle(id).describe();
      const found = status.name === 'RUNNING' && readMemo(memo);
      if (found) return { id, ...found };
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    }
    throw new HTTPException(404, { message: GONE });
  };
  /** People paste secrets into prompts, and so into titles. */
  const masked = <T>(view: T): T =>
    JSON.parse(
      JSON.stringify(view, (_, value) => (typeof value === 'string' ? mask.text(value) : value)),
    );

  return temporalApi(parts)
    .get('/', async (c) => {
      const { search, page } = Search.parse(c.req.query());
      return c.json(masked(await index.page(search, page)));
    })
    .get('/waiting', async (c) => c.json(masked(await index.waiting())))
    .get('/:key', async (c) => {
      const { id, row } = await find(c.req.param('key'));
      const ui = (settings.temporal.ui_url ?? parts.temporalUi)?.replace(/\/$/, '');
      const path = ['namespaces', client.options.namespace, 'workflows', id];
      const temporalLink = ui && [ui, ...path.map(encodeURIComponent)].join('/');
      const detail = masked({ ...row, turns: await readTurns(client, id), temporalLink });
      return c.json({ ...detail, turns: detail.turns.map(abridged) } satisfies ThreadDetail);
    })
    .get('/:key/link', async (c) => {
      const { thread } = await find(c.req.param('key'));
      return c.json({ link: await parts.linkTo(thread) });
    })
    .get('/:key/log', async (c) => {
      const { host, key } = (await find(c.req.param('key'))).row;
      const lines = host ? await askHost(temporal, host, { kind: 'log', thread: key }) : [];
      if (lines) return c.json(lines);
      throw new HTTPException(503, { message: `The host ${host} has the log, and is away.` });
    })
    .post('/:key', async (c) => {
      const wish = Wish.parse(await c.req.json());
      const { thread, row } = await find(c.req.param('key'));
      const eventId = `console:${randomUUID()}`;
      audit(parts, wish.kind, { event: eventId, thread: row.key });
      const receipt = await threads.request(thread, {
        ...wish,
        eventId,
        at: Date.now(),
        by: admin,
      });
      if (receipt.kind === 'no-thread') throw new HTTPException(404, { message: GONE });
      const stored = 'Noted. It takes effect as soon as a worker is running.';
      const text = receipt.kind === 'stored' ? stored : (receipt.text ?? 'Done.');
      return c.json({ text } satisfies Outcome);
    });
}
