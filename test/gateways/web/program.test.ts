import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { plain } from '../../../src/chat/post.ts';
import { Store } from '../../../src/gateways/web/store.ts';
import { startBridge, Thread, type Bridge } from '../../support/conversation.ts';
import { found } from '../../support/until.ts';
import { logIn, messageForm } from '../../support/web/api.ts';

let bridge: Bridge;
beforeAll(async () => void (bridge = await startBridge({ platforms: ['web'] })), 120_000);
afterAll(() => bridge?.[Symbol.asyncDispose]());

test('the probes are open, and the chat is not', async () => {
  const status = async (path: string) => (await fetch(bridge.longthread.httpUrl + path)).status;
  const paths = ['/healthz', '/readyz', '/metrics', '/api/chat', '/api/chat/changes?after=0'];
  expect(await Promise.all(paths.map(status))).toEqual([200, 200, 200, 401, 401]);
});

test('the token of the link is masked in replies, and is not in the log', async () => {
  const token = bridge.longthread.consoleLink.split('=')[1]!;
  await bridge.on('web').say(`it is ${token}`).shows('echo: it is [masked]');
  expect(bridge.longthread.stderr).not.toContain(token);
});

test('a message that is empty or has too many files is refused, and a file is never a page', async () => {
  const api = await logIn(bridge.longthread.consoleLink);
  const id = randomUUID();
  const send = (files: File[]) =>
    api('chat/messages', { method: 'POST', body: messageForm({ id, text: ' ' }, files) });
  const page = new File(['<p>hello'], 'page.html', { type: 'text/html' });
  expect(await (await send([])).json()).toEqual({ error: 'The message is empty.' });
  expect((await send(Array.from({ length: 11 }, () => page))).status).toBe(400);
  expect(await (await send([page])).json()).toEqual({ thread: id });

  const { messages } = (await (await api(`chat/threads/${id}`)).json()) as any;
  const file = await api(`chat/files/${messages.at(-1).message.files[0].id}`);
  expect(file.headers.get('Content-Type')).toBe('application/octet-stream');
  expect(await file.text()).toBe('<p>hello');
});

test('a command outside a thread is answered under Notices, and an export comes as a file', async () => {
  const room = bridge.on('web');
  const answers = () => room.chat.privateMessages(room.users.alice);
  await room.chat.command('/help', {});
  expect((await found(() => answers().find(({ text }) => text.includes('/cancel')))).thread).toBe(
    'notices',
  );

  const thread = room.say('for the record');
  await thread.shows('echo: for the record');
  await room.chat.command('/export-thread', { thread: thread.id });
  const file = await found(() => answers().flatMap(({ files }) => files)[0]);
  expect(Buffer.from(file.data).toString()).toContain('echo: for the record');
});

test('messages that were stored just before a kill are answered after it, once', async () => {
  const { longthread } = bridge;
  const room = bridge.on('web');
  const old = room.say('earlier');
  await old.shows('echo: earlier');
  await old.reacts('🆗');
  await longthread.stop('SIGKILL');
  // No test can time a kill between the write and the signal, so this leaves what that would.
  const id = randomUUID();
  {
    using store = new Store(longthread.stateDir);
    store.add({ id, thread: id, author: 'person', post: plain('a new thread') });
    store.add({ id: randomUUID(), thread: old.id, author: 'person', post: plain('a reply') });
  }
  await longthread.start();
  await new Thread(room, { ...old.first, id, thread: id }).shows('echo: a new thread');
  await old.shows('echo: a reply');
  expect(old.prompts().map(({ text }) => text)).toEqual(['earlier', 'a reply']);
}, 120_000);

test('an open stream does not hold up a shutdown', async () => {
  expect(await bridge.longthread.stop()).toBe(0);
});

test('with the console off, there is no page, no link and no chat', async () => {
  await using off = await startBridge({
    platforms: ['slack'],
    config: { http: { console: false } },
  });
  const { longthread } = off;
  expect(longthread.consoleLink).toBe('');
  expect((await fetch(longthread.httpUrl)).status).toBe(404);
  expect(existsSync(join(longthread.stateDir, 'chat.db'))).toBe(false);
}, 120_000);
