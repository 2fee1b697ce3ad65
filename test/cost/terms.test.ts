import { expect, test } from '@jest/globals';
import { assign, launchesAlike } from '../../src/agents/assignment.ts';
import { launchOf } from '../../src/agents/launch.ts';
import { leavesWritable } from '../../src/agents/sandbox-mounts.ts';
import { agentSchema, resolveAgent } from '../../src/config/agent.ts';
import { startRig } from '../agents/rig.ts';
import { until } from '../support/until.ts';

const kiro = (keys: object) => resolveAgent('kiro', agentSchema.parse(keys), String);

test('a process that trusts everything never serves a project that asks', () => {
  const trusting = kiro({ permissions: 'allow' });
  const asking = assign(trusting, { permissions: 'ask' });
  expect([launchOf(trusting).args, launchOf(asking).args]).toEqual([
    ['acp', '--trust-all-tools'],
    ['acp'],
  ]);
  expect(launchesAlike(trusting, asking)).toBe(false);
  expect(() => assign(kiro({ args: ['acp', '-a'] }), { permissions: 'ask' })).toThrow(
    'Remove the flag',
  );
});

test('a confined spare serves only a folder that its sandbox can write', () => {
  const args = '--bind / / --tmpfs /bot --bind-try /bot/old /bot/old --ro-bind-try /app /app -- x';
  const writable = (folder: string) => leavesWritable(args.split(' '), folder);
  expect(['/p/a', '/bot/old/a', '/bot/new', '/app/a'].map(writable)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('the spare serves another folder, and other permissions get another process', async () => {
  await using rig = await startRig({ pool: { warm: 1 }, timing: { refill: 60_000 } });
  const { scripted, pool } = rig;
  await until(() => scripted.events('new').length === 1);
  const { signal } = new AbortController();
  const request = { thread: 'a', agent: 'main', cwd: scripted.dir, signal, onWaiting() {} };
  using lease = await pool.acquire(request);
  expect(scripted.events('new').at(-1)).toMatchObject({ cwd: scripted.dir });
  expect(scripted.events('start')).toHaveLength(1);
  using other = await pool.acquire({
    ...request,
    sessionId: lease.session.id,
    permissions: 'deny',
  });
  expect(other.origin).toBe('reloaded');
}, 30_000);
