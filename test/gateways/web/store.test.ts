import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { fixed, plain } from '../../../src/chat/post.ts';
import { WebChat } from '../../../src/gateways/web/chat.ts';
import { admin, threadRef } from '../../../src/gateways/web/places.ts';
import { Store } from '../../../src/gateways/web/store.ts';
import { Splicer, type Change } from '../../../src/gateways/web/wire.ts';

const folder = () => mkdtempDisposableSync(join(tmpdir(), 'web-'));
const THREAD = threadRef('thread');

function growing(text: string, live = true): Change {
  const post = { ...plain(text), live };
  const place = { id: 'reply', thread: 'thread', position: 1, at: 1 };
  return { revision: 1, message: { ...place, author: 'bot', post, files: [], reactions: [] } };
}

test('however a message changes, the far end of a stream has the same', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '"', '\n', '😀', '😁') });
  const property = fc.property(fc.array(fc.tuple(text, fc.boolean())), (states) => {
    const [near, far] = [new Splicer(), new Splicer()];
    for (const change of states.map((state) => growing(...state))) {
      expect(far.unpack(JSON.parse(JSON.stringify(near.pack(change))))).toEqual(change);
    }
  });
  await fc.assert(property, { seed: 1 });
});

test('as a reply grows, only its new text is sent', () => {
  const splicer = new Splicer();
  splicer.pack(growing('x'.repeat(10_000)));
  const frame = splicer.pack(growing(`${'x'.repeat(10_000)} more`));
  expect(frame).toMatchObject({ text: ' more' });
  expect(JSON.stringify(frame).length).toBeLessThan(100);
});

test('a reader resumes after a restart with just what changed, deletions included', async () => {
  using dir = folder();
  let seen;
  {
    using store = new Store(dir.path);
    for (const id of ['kept', 'edited', 'deleted']) {
      store.add({ id, thread: 'thread', author: 'bot', post: plain(id) });
    }
    store.setWorking('no such thread', true);
    seen = store.revision;
  }
  using store = new Store(dir.path);
  for (const text of ['once', 'twice']) store.revise('edited', plain(text));
  store.revise('deleted', undefined);
  expect(store.changes(seen, 10)).toMatchObject([
    { message: { id: 'edited', post: plain('twice') } },
    { message: { id: 'deleted', post: undefined } },
  ]);
});

test('a repeated post leaves one copy, and history is whole and newest first', async () => {
  using dir = folder();
  using store = new Store(dir.path);
  const chat = new WebChat(store, admin('alice'));
  const texts = Array.from({ length: 250 }, (_, index) => `m${index}`);
  for (const text of [...texts, 'm7']) await chat.post(THREAD, text, fixed(plain(text)));
  expect(await Array.fromAsync(chat.history(THREAD), ({ text }) => text)).toEqual(
    texts.toReversed(),
  );
});

test('deleting a thread removes its files, and nothing more can be posted there', async () => {
  using dir = folder();
  using store = new Store(dir.path);
  const chat = new WebChat(store, admin('alice'));
  await chat.upload(THREAD, 'key', { name: 'a.txt', data: Buffer.from('text') });
  const file = store.page(THREAD.id, Infinity, 1)[0]!.message.files[0]!;
  expect(store.file(file.id)).toHaveLength(4);
  store.deleteThread(THREAD.id);
  expect(store.file(file.id)).toBeUndefined();
  await expect(chat.post(THREAD, 'late', fixed(plain('late')))).rejects.toMatchObject({
    kind: 'unreachable',
  });
});

test('a file from a newer longthread is refused', () => {
  using dir = folder();
  using db = new DatabaseSync(join(dir.path, 'chat.db'));
  db.exec('PRAGMA user_version = 99');
  expect(() => new Store(dir.path)).toThrow('written by a newer longthread');
});
