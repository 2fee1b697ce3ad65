import { expect, test } from '@jest/globals';
import { assign, launchesAlike } from '../../src/agents/assignment.ts';
import { launchOf } from '../../src/agents/launch.ts';
import { leavesWritable } from '../../src/agents/sandbox-mounts.ts';
import { agentSchema, resolveAgent } from '../../src/config/agent.ts';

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
