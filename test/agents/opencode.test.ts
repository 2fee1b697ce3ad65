import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { openCodeMissing, startOpenCodeModel } from '../support/opencode.ts';
import { found } from '../support/until.ts';
import { prompt, startRig } from './rig.ts';

const skipped = openCodeMissing && !process.env.CI;

(skipped ? test.skip : test)(
  `real OpenCode answers, asks before a command, and remembers after a reload${skipped ? ` (${openCodeMissing})` : ''}`,
  async () => {
    await using opencode = await startOpenCodeModel();
    await using rig = await startRig({ agent: opencode.settings });
    const first = await rig.say('hello');
    expect(first).toMatchObject({ outcome: { kind: 'finished' }, text: 'You wrote: hello' });
    const { id } = first;

    {
      using lease = await rig.acquire('a', id);
      const file = join(opencode.settings.working_dir, 'note.txt');
      const command = 'echo "${#OPENCODE_SERVER_PASSWORD}" > note.txt';
      const turn = prompt(lease.session, `run: ${command}`);
      const question = await found(() => turn.asked[0]);
      expect(question.request.detail).toEqual({ text: command, language: 'sh' });
      expect(existsSync(file)).toBe(false);
      question.answer('allow');
      expect(await turn.outcome).toEqual({ kind: 'finished' });
      expect(readFileSync(file, 'utf8')).toBe('48\n');
      const tool = turn.updates.findLast(({ kind }) => kind === 'tool');
      expect(tool).toMatchObject({ title: command, activity: 'coding', state: 'done' });
    }

    const { updates } = await rig.say('todo: Fix it', 'a', id);
    const plan = { kind: 'plan', entries: [{ title: 'Fix it', state: 'pending' }] };
    expect(updates).toContainEqual(plan);
    expect(updates.filter(({ kind }) => kind === 'tool')).toEqual([]);

    await rig.pool.close('a');
    expect(await rig.say('history?', 'a', id)).toMatchObject({
      origin: 'reloaded',
      text: expect.stringMatching(/^You said: hello \| run: .* \| todo: Fix it$/),
    });

    using lost = await rig.acquire('b', 'ses_0000000000000000000000000a');
    expect(lost.origin).toBe('replaced');
  },
  180_000,
);
