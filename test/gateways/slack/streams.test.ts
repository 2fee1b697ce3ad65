import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import type { Block, StepState } from '../../../src/chat/post.ts';
import { contentOf } from '../../../src/gateways/slack/blocks.ts';
import { chunksBetween, chunksOf } from '../../../src/gateways/slack/chunks.ts';
import { Reply } from '../../../src/reply/reply.ts';
import { checkBlocks, pingsIn, visibleText, withChunks } from '../../support/slack/display.ts';
import { until } from '../../support/until.ts';
import { final, live, slackRig, STOP } from './rig.ts';

type Rig = Awaited<ReturnType<typeof slackRig>>;

const step = (state: StepState): Block => ({ kind: 'step', id: 's', title: 'Run tests', state });

function replyIn({ chat, log }: Rig, thread: Rig['thread']): Reply {
  return new Reply({
    chat,
    thread,
    log,
    key: thread.id,
    ready: undefined,
    stopButton: STOP,
    journal: { past: [], append: () => undefined },
    tables: 'code',
    toolDisplay: 'full',
  });
}

test('text and steps are appended, and the first write is the first call', async () => {
  await using rig = await slackRig();
  const { chat, thread } = rig;
  const id = await chat.post(thread, 'k', live('Let me'));
  expect(rig.slack.calls).toMatchObject([{ method: 'chat.startStream' }]);
  await chat.edit(thread, id, live('Let me see.', step('running')));
  await chat.edit(thread, id, live('Let me see.', step('done'), 'Green'));
  expect(rig.replies()[0]?.text).toBe('Let me see.\n✓ Run tests\nGreen');
  expect(rig.writes()).toEqual(['chat.startStream', 'chat.appendStream', 'chat.appendStream']);
});

test('a reply that begins as a placeholder still streams, and ends without it', async () => {
  await using rig = await slackRig();
  const { chat, thread } = rig;
  const id = await chat.post(thread, 'k', live({ kind: 'note', text: 'Working…' }));
  expect(rig.replies()).toMatchObject([{ text: '◐ Working…', buttons: ['Stop'] }]);
  await chat.edit(thread, id, live('One'));
  await chat.edit(thread, id, live('One two'));
  expect(rig.replies()[0]?.text).toBe('✓ Started\nOne two');
  expect(rig.writes()).toEqual(['chat.startStream', 'chat.appendStream', 'chat.appendStream']);
  await chat.edit(thread, id, final('One two'));
  expect(rig.replies()).toMatchObject([{ id, text: 'One two' }]);
});

test.each([
  'Use **`<!here>`** or [this](https://example.com)',
  '1. Send `<!here>`\n   - [x] twice\n2.',
  '- Run\n\n  ```\n  say <!here>\n  ```',
  '> Send `<!here>`\n>\n> ```\n> <!here>\n> ```',
])('the code in %j reaches Slack unchanged and pings nobody', (markdown) => {
  const { blocks } = contentOf(final(`@here\n\n${markdown}`).render());
  checkBlocks(blocks);
  expect(pingsIn('', blocks)).toEqual([]);
  expect(JSON.stringify(blocks).match(/<!here>/g)).toEqual(markdown.match(/<!here>/g));
});

test.each<[string, (rig: Rig) => unknown, string]>([
  ['expires', ({ slack, thread }) => slack.expireStreams(thread.id), 'One two'],
  ["is ended by Slack's Stop", ({ slack, thread }) => slack.stopNatively(thread.id), 'One two'],
  ['fills up', () => undefined, `One ${'x'.repeat(11_000)}`],
  ['has to take text back', () => undefined, 'Other'],
])('when a stream %s, the same message goes on by edits', async (_, happen, text) => {
  await using rig = await slackRig();
  const { chat, thread } = rig;
  const id = await chat.post(thread, 'k', live('One'));
  happen(rig);
  await chat.edit(thread, id, live(text));
  expect(rig.replies()).toMatchObject([{ id, text, buttons: ['Stop'] }]);
  await chat.edit(thread, id, final(`${text}.`));
  expect(rig.replies()).toMatchObject([{ id, text: `${text}.`, buttons: [] }]);
});

test('a workspace that offers no streams and no status is asked once', async () => {
  await using rig = await slackRig({ streaming: false, agentStatus: false });
  for (const thread of [rig.thread, rig.newThread('hi', { direct: true })]) {
    await rig.chat.setWorking(thread, true);
    await rig.chat.post(thread, thread.id, live('One'));
  }
  expect(rig.slack.calls.map(({ method }) => method)).toEqual([
    'agents.sessions.setStatus',
    'chat.startStream',
    'chat.postMessage',
    'chat.postMessage',
  ]);
});

test('a post does not wait for a stream to become possible', async () => {
  await using rig = await slackRig();
  rig.slack.fail('chat.startStream', 'rate-limit');
  await rig.chat.post(rig.thread, 'k', live('One'));
  expect(rig.writes()).toEqual(['chat.startStream', 'chat.postMessage']);
});

test('the agent status outlasts a stream, and ends with the work', async () => {
  await using rig = await slackRig();
  const { chat, thread, slack } = rig;
  await chat.setWorking(thread, true);
  await chat.edit(thread, await chat.post(thread, 'k', live('One')), final('One'));
  expect(slack.status(thread.id)).toBe('processing');
  await Promise.all([chat.setWorking(thread, true), chat.setWorking(thread, false)]);
  expect(slack.status(thread.id)).toBe('active');
});

test('however text is cut into appends, it arrives whole and pings nobody', () => {
  const pieces = ['<', '!', '@', '>', ' ', 'x', 'chan', 'nel', 'here', 'U1', 'subteam^S1', '<!'];
  const cuts = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' });
  const property = fc.property(cuts, (appends) => {
    let text = '';
    let sent = chunksOf(live().render());
    let blocks: unknown[] = [];
    for (const draft of [...appends.map((piece) => live((text += piece))), final(text)]) {
      const wanted = chunksOf(draft.render());
      blocks = withChunks(blocks, chunksBetween(sent, wanted)!);
      sent = wanted;
      expect(pingsIn('', blocks)).toEqual([]);
    }
    expect(visibleText('', blocks).trim()).toBe(text.trim());
  });
  return fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a code block that looks like a ping reaches Slack unchanged', () => {
  const { blocks } = contentOf(final('Use:\n\n```js\nsay("<!here>")\n```\n\nDone').render());
  expect(blocks).toMatchObject([
    { type: 'markdown' },
    { elements: [{ language: 'js', elements: [{ text: 'say("<!here>")' }] }] },
    { type: 'markdown' },
  ]);
});

test('a reply of 40,000 characters and 60 tool calls arrives whole', async () => {
  await using rig = await slackRig();
  const reply = replyIn(rig, rig.thread);
  const lines = Array.from({ length: 60 }, (_, n) => `Part ${n}: ${'wörds & '.repeat(85)}end.`);
  for (const [n, text] of lines.entries()) {
    reply.add({ kind: 'text', text });
    reply.add({ kind: 'tool', id: `${n}`, title: `Tool ${n}`, activity: 'other', state: 'done' });
    if (n % 20 === 0) await reply.flush();
    if (n === 20) rig.slack.expireStreams(rig.thread.id);
  }
  await reply.finish({ kind: 'finished' });

  const words = (text: string) => text.split(/\s+/);
  const shown = rig.replies().flatMap(({ text }) => words(text));
  expect(shown).toEqual(lines.flatMap((line, n) => words(`${line} ✅ Tool ${n}`)));
  expect(rig.replies().flatMap(({ buttons }) => buttons)).toEqual([]);
  expect(rig.logLines.join()).not.toContain('goes as text');
});

test('ten threads share the limit fairly, and all arrive whole with no 429', async () => {
  await using rig = await slackRig({ roundTripMs: 20 });
  const threads = Array.from({ length: 10 }, () => rig.newThread());
  const replies = threads.map((thread) => replyIn(rig, thread));
  const writes = new Map(threads.map(({ id }) => [id, 0]));
  rig.slack.onWrite(({ thread }) => writes.set(thread, writes.get(thread)! + 1));

  let text = '';
  await until(() => {
    text += 'a ';
    for (const reply of replies) reply.add({ kind: 'text', text: 'a ' });
    return writes.values().every((count) => count >= 2);
  }, 50_000);
  expect(Math.max(...writes.values())).toBeLessThanOrEqual(3);

  await Promise.all(replies.map((reply) => reply.finish({ kind: 'finished' })));
  for (const thread of threads) {
    expect(rig.replies(thread).map((reply) => reply.text.trim())).toEqual([text.trim()]);
  }
  expect(rig.slack.calls.filter(({ error }) => error)).toEqual([]);
});
