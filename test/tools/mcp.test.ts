import { expect, test } from '@jest/globals';
import { SECRET, startTools, THREAD } from './rig.ts';

test('a spare can list the tools, but only an agent with a turn can call them', async () => {
  await using tools = await startTools();
  const spare = await tools.connect('spare');
  const names = (await spare.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(['wake_me', 'wait_for_event', 'send_file', 'ask_user']);
  const answer = await tools.call('wake_me', { delay: '1m', note: 'look' }, spare);
  expect(answer).toBe('refused: This tool works only while you are answering a message.');
  expect(tools.parts.signals).toEqual([]);
});

test('a request with no live token, from a browser, or of great size is refused', async () => {
  await using tools = await startTools();
  const status = async (headers: object, padding = '') => {
    const response = await fetch(tools.url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }) + padding,
    });
    await response.text();
    return response.status;
  };
  const authorization = 'Bearer busy';
  expect(await status({ authorization })).toBe(200);
  expect(await status({})).toBe(401);
  expect(await status({ authorization: 'Bearer gone' })).toBe(401);
  expect(await status({ authorization, origin: 'http://localhost' })).toBe(403);
  expect(await status({ authorization }, ' '.repeat(70_000))).toBe(413);
});

test('wake_me stores a masked wait, and logs the call without its note', async () => {
  await using tools = await startTools();
  const answer = await tools.call('wake_me', { delay: '1h30m', note: `check CI with ${SECRET}` });
  expect(answer).toMatch(/^result: You will be woken in 1h30m.*end your turn/);
  const [signal] = tools.parts.signals;
  expect(signal).toMatchObject({
    thread: THREAD,
    kind: 'wait',
    turnId: 'turn-1',
    wait: { kind: 'time', note: 'check CI with [masked]', until: signal.at + 90 * 60_000 },
  });
  expect(tools.parts.lines).toMatchObject([
    { audit: 'call', tool: 'wake_me', thread: 'slack:C1:1700.01', wait: signal.wait.id },
  ]);
  expect(JSON.stringify(tools.parts.lines)).not.toContain('check CI');
});

test('a call that is repeated in its turn names the same wait and gets the same URL', async () => {
  await using tools = await startTools('https://example.com/bot/');
  const input = { description: 'the deploy', timeout: '2h' };
  const first = await tools.call('wait_for_event', input);
  expect(first).toMatch(/^result: URL: https:\/\/example.com\/bot\/events\/slack\/\S+\n/);
  expect(first).not.toContain('only on this machine');
  expect(await tools.call('wait_for_event', input)).toBe(first);
  expect(await tools.call('wait_for_event', { ...input, timeout: '3h' })).not.toBe(first);
  Object.assign(tools.desk, { turnId: 'turn-2' });
  expect(await tools.call('wait_for_event', input)).not.toBe(first);
});

test('the agent is told when its URL cannot be reached from elsewhere', async () => {
  await using tools = await startTools('http://127.0.0.1:8420');
  const answer = await tools.call('wait_for_event', { description: 'CI', timeout: '1h' });
  expect(answer).toContain('only on this machine, until the operator sets [http] public_url');
});

test('a wait out of bounds is refused with what would be right', async () => {
  await using tools = await startTools();
  for (const delay of ['4s', '30d1s', '20', 'soon', '-1m', '']) {
    const answer = await tools.call('wake_me', { delay, note: 'look' });
    expect(answer).toMatch(/^refused: The delay must be .* from 5s to 30d/);
  }
  expect(await tools.call('wake_me', { delay: '5s', note: 'x'.repeat(501) })).toBe(
    'refused: The note has 501 characters. Shorten it to 500.',
  );
  expect(await tools.call('wait_for_event', { description: ' ', timeout: '1h' })).toMatch(/empty/);
  expect(tools.parts.signals).toEqual([]);
  for (const delay of ['5s', '30d']) {
    expect(await tools.call('wake_me', { delay, note: 'x'.repeat(500) })).toMatch(/^result/);
  }
});

test('the agent is promised a waking only if Temporal has the wait', async () => {
  await using tools = await startTools();
  const wake = () => tools.call('wake_me', { delay: '1m', note: 'look' });
  tools.parts.receipt = { kind: 'applied', text: 'Too many.' };
  expect(await wake()).toBe('refused: Too many.');
  tools.parts.receipt = undefined;
  expect(await wake()).toMatch(/^refused: .*Call again/);
  tools.parts.receipt = { kind: 'no-thread' };
  expect(await wake()).toMatch(/^refused/);
  tools.parts.receipt = { kind: 'stored' };
  expect(await wake()).toMatch(/^result/);
});

test('ask_user puts a masked question, with choices that fit on buttons', async () => {
  await using tools = await startTools();
  const ask = (choices?: string[]) => tools.call('ask_user', { question: `${SECRET}?`, choices });
  expect(await ask('abcdefghi'.split(''))).toBe('refused: There are 9 choices. Offer at most 8.');
  expect(await ask(['x'.repeat(76)])).toMatch(/^refused: .*Shorten it to 75/);
  expect(await ask(['yes', SECRET, 'yes'])).toMatch(/^result: .*End your turn/);
  await ask();
  expect(tools.asked).toEqual([
    { question: '[masked]?', choices: ['yes', '[masked]'] },
    { question: '[masked]?', choices: [] },
  ]);
});
