import { expect } from '@jest/globals';
import { contract, gate } from './contract.ts';

const promises = contract({
  inTurn: true,
  agent: { permissions: 'allow' },
  config: {
    pool: { max_sessions: 1, warm: 0, stall_timeout_secs: 3 },
    reactions: { timing: { debounce_ms: 0 } },
  },
});

promises('a full pool makes a thread wait, then puts the idle session to sleep', async (room) => {
  const { line, open } = gate(room, '!busy');
  const first = room.mention(`!say started\n${line}`);
  await first.shows('started');
  const second = room.mention('!ask make');
  await second.shows('All agents are busy');
  open();
  await second.shows('ran: make');
  await second.reacts('🆗');

  first.say('!history');
  const reloaded = await first.shows('history: !say started');
  expect(reloaded.text).toMatch(/^history/);
  const [before, after] = first.prompts();
  expect(after?.sessionId).toBe(before?.sessionId);
  expect(after?.pid).not.toBe(before?.pid);
  expect(await first.settled()).not.toContain('An old tool call');
});

promises('reactions follow a turn, and silence is a hang only when no tool runs', async (room) => {
  const { line, open } = gate(room, '!busy');
  const thread = room.mention(line);
  await thread.reacts('👨‍💻');
  const waiting = thread.say('!gate never');
  await thread.reacts('👀', waiting);
  open();
  await thread.reacts('🆗');
  await thread.reacts('😱', waiting);
  await thread.shows(/silent|nothing/i);

  thread.say('still there?');
  await thread.shows('echo: still there?');
  const marks = () => [thread.first, waiting].map((message) => thread.reactions(message).join(' '));
  await thread.until('only the results to be left', () => /^🆗 \S+,😱$/u.test(marks().join()));
});
