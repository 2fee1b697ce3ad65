import { afterAll, expect } from '@jest/globals';
import { ScriptedAgent } from '../support/scripted-agent-handle.ts';
import { contract } from './contract.ts';
import { limits } from './waiting-limits.ts';
import { questions } from './waiting-questions.ts';
import { timesAndEvents } from './waiting-times.ts';
import { together } from './waiting-together.ts';
import { call } from './waiting-words.ts';

const second = new ScriptedAgent();
const promises = contract({
  bothChannels: true,
  simulator: { rateLimits: false },
  access: ({ channels }) => ({ allowed_channels: [channels.main, channels.other] }),
  config: {
    reactions: { enabled: false },
    agents: { second: { ...second.table(), confine: 'off' } },
  },
});
afterAll(() => second[Symbol.dispose]());

timesAndEvents(promises);
limits(promises);
questions(promises);
together(promises);

promises('a file that the agent sends, and an image in its answer, arrive once', async (room) => {
  const path = `report-${room.chat.platform}.txt`;
  const send = call('send_file', { path, caption: 'The report' });
  const outside = call('send_file', { path: '../log.jsonl' });
  const lines = [`!sh echo all green > ${path}`, send, send, '!image', outside, '!say done'];
  const thread = room.mention(lines.join('\n'));
  await thread.shows('done');
  const files = () => thread.botMessages().flatMap((message) => message.files);
  await thread.until('two files', () => files().length >= 2);
  expect(await thread.settled()).toMatch(/The report.*refused: /s);
  const [report, image, ...more] = files();
  expect([report?.name, Buffer.from(report!.data).toString()]).toEqual([path, 'all green\n']);
  expect(Buffer.from(image!.data).toString('latin1', 1, 4)).toBe('PNG');
  expect(more).toEqual([]);
});
