import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { prepareConfinement } from '../../src/agents/confinement.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { Folder, host, log, SECRET } from './rig.ts';

jest.setTimeout(60_000);

let it: ReturnType<typeof host>;
beforeEach(() => {
  it = host();
  it.home.init().commit({ 'a.txt': 'a\n', '.gitignore': '*.local\n' });
});
afterEach(() => it[Symbol.dispose]());

describeNeeding(['git', 'ps'], 'a thread’s worktree', () => {
  test('is its own, on its own branch, when several open at once', async () => {
    const ids = ['1', '2', '3', '4', '1'];
    it.project.setup = 'echo ran >> setup.local';
    const threads = await Promise.all(ids.map((id) => it.open(id)));
    expect(threads.map((thread) => thread.git('status', '--short', '--branch'))).toEqual(
      ids.map((id) => `## longthread/discord-${id}`),
    );
    expect(threads[0].read('setup.local')).toBe('ran\n');
    threads[0].write({ 'a.txt': 'one\n' });
    expect([it.home.read('a.txt'), threads[1].read('a.txt')]).toEqual(['a\n', 'a\n']);
  });

  test('opens again with no child process, also once worktrees are turned off', async () => {
    const located = it.workspaces.locate(it.thread('1'));
    await it.open('1');
    const wrap = jest.spyOn(it.options.confinement, 'wrap');
    it.project.worktrees = false;
    expect([(await it.open('1')).path, (await it.open('2')).path]).toEqual([located, it.home.path]);
    expect(wrap).not.toHaveBeenCalled();
  });

  test('has the ignored files that .worktreeinclude lists, and no others', async () => {
    it.home.commit({ '.worktreeinclude': '*env.local\ndraft.txt\n' });
    const odd = '-C é\n.env.local';
    it.home.write({ 'web/env.local': 'x', [odd]: 'y', 'big.local': '', 'draft.txt': '' });
    fs.symlinkSync('../../outside', it.home.at('link.env.local'));
    const thread = await it.open('1');
    expect([thread.read('web/env.local'), thread.read(odd)]).toEqual(['x', 'y']);
    expect([thread.has('big.local'), thread.has('draft.txt')]).toEqual([false, false]);
    expect(fs.readlinkSync(thread.at('link.env.local'))).toBe('../../outside');
  });

  test('leaves out a listed file that only an uncommitted rule ignores, and says so', async () => {
    it.home.commit({ '.worktreeinclude': 'web/\n' });
    it.home.write({ '.gitignore': '*.local\n.env\n', 'web/.env': 'x', 'web/env.local': 'y' });
    const thread = await it.open('1');
    expect([thread.has('web/.env'), thread.has('web/env.local')]).toEqual([false, true]);
    expect(it.notes).toEqual([expect.stringMatching(/Commit the \.gitignore.*\nweb\/\.env$/)]);
    thread.write({ 'b.txt': 'b\n' });
    expect((await it.diff('1')).files).toBe('b.txt +1 -0');
    expect((await it.merge('1')).headline).toMatch(/^Merged/);
    await it.release('1');
    expect([thread.has('.'), it.home.read('web/.env')]).toEqual([false, 'x']);
  });

  test('is used even if its set-up fails, which the thread is told', async () => {
    it.home.commit({ '.worktreeinclude': 'nothing.local\n' });
    it.project.setup = `sleep 600 & echo no luck with ${SECRET}; exit 3`;
    it.project.subfolder = 'new/part';
    expect((await it.open('1')).path).toMatch(/discord-1\/new\/part$/);
    expect(it.notes.at(-1)).toMatch(/set-up command failed.*no luck with \[masked\]/);
  });

  test('is made afresh after a kill -9 in its set-up, which ends with us', async () => {
    const script = `
      const it = (await import(process.argv[1])).host(process.argv[2]);
      it.project.setup = 'rm a.txt; echo $$ > "$HOME/pid"; exec sleep 600';
      await it.open('1');`;
    const args = ['-e', script, join(import.meta.dirname, 'rig.ts'), it.top.path];
    const child = spawn(process.execPath, args, { stdio: 'inherit' });
    const pid = await until(() => it.top.read('pid').trim() || false);
    child.kill('SIGKILL');
    await once(child, 'exit');
    await until(() => !/^[^Z]/.test(String(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout)));
    // What a git that was killed earlier still would have left.
    it.home.write({
      '.git/worktrees/discord-1/locked': 'initializing',
      '.git/worktrees/discord-1/index.lock': '',
    });

    it.project.setup = 'touch done.local';
    const thread = await it.open('1');
    expect([thread.read('a.txt'), thread.has('done.local')]).toEqual(['a\n', true]);
  });

  test('is removed once its work is home, and comes back at the same path', async () => {
    const thread = (await it.open('1')).write({ 'b.txt': 'b\n', 'cache.local': '' });
    await it.merge('1');
    await it.release('1');
    await it.release('1');
    expect(fs.readdirSync(thread.at('..'))).toEqual([]);
    expect(it.home.git('branch')).toBe('* main');
    expect((await it.open('1')).path).toBe(thread.path);
    expect(thread.read('b.txt')).toBe('b\n');
  });

  test.each<[string, (thread: Folder) => unknown]>([
    ['an edit', (thread) => thread.write({ 'a.txt': 'work' })],
    [
      'a new file',
      (thread) => thread.write({ b: '' }).git('config', 'status.showUntrackedFiles', 'no'),
    ],
    ['a commit', (thread) => thread.commit({ b: '' })],
    ['a commit on no branch', (thread) => [thread.git('switch', '-d'), thread.commit({ b: '' })]],
    ['a branch that it left', (thread) => thread.commit({ b: '' }).git('switch', '-d', 'main')],
    [
      'a repository',
      (thread) => new Folder(thread.at('in')).init().commit({ b: '' }) && it.merge('1'),
    ],
  ])('is kept while it holds %s', async (_, work) => {
    const thread = await it.open('1');
    await work(thread);
    const before = thread.state();
    await it.release('1');
    expect(thread.state()).toEqual(before);
  });

  test('comes back with its commits if someone deleted the folder', async () => {
    const thread = (await it.open('1')).commit({ 'b.txt': 'b\n' });
    fs.rmSync(thread.path, { recursive: true });
    expect((await it.open('1')).read('b.txt')).toBe('b\n');
  });

  test('is not made for a project that is no repository, or whose folder is gone', async () => {
    fs.rmSync(it.home.at('.git'), { recursive: true });
    expect((await it.open('1')).path).toBe(it.home.path);
    await expect(it.diff('1')).rejects.toThrow('no git repository');
    await expect(it.merge('1')).rejects.toThrow('no git repository');
    fs.rmSync(it.home.path, { recursive: true });
    await expect(it.open('1')).rejects.toThrow('is gone from its host');
  });

  test('runs no hook, and shows a filter and the set-up none of our environment', async () => {
    it.home.commit({ '.gitattributes': 'a.txt filter=look\n' });
    it.home.git('config', 'filter.look.smudge', 'env');
    for (const hook of ['post-checkout', 'post-merge', 'reference-transaction']) {
      fs.writeFileSync(it.home.at(`.git/hooks/${hook}`), 'touch "$HOME/hook"', { mode: 0o755 });
    }
    it.project.setup = 'env > env.txt';
    const thread = await it.open('1');
    for (const seen of [thread.read('a.txt'), thread.read('env.txt')]) {
      expect(seen).toContain(`HOME=${it.top.path}`);
      expect(seen).not.toMatch(/DISCORD|JEST/);
    }
    expect((await it.merge('1')).headline).toMatch(/^Merged/);
    expect(it.top.has('hook')).toBe(false);
  });
});

describeNeeding(['git', 'bwrap'], 'where agents are confined', () => {
  test('git and the set-up cannot read our files either', async () => {
    it.top.write({ 'state/key': SECRET });
    const hidden = { files: [], folders: [it.top.at('state')] };
    const agents = [{ ...it.agent, confine: 'required' as const }];
    const confinement = await prepareConfinement({ agents, hidden, env: it.options.env, log });
    it.options.confinement = confinement;
    const look = 'cat "$HOME/state/key" || echo hidden';
    it.home.commit({ '.gitattributes': 'a.txt filter=look\n', '.worktreeinclude': '*.local' });
    it.home.write({ 'env.local': 'x' }).git('config', 'filter.look.smudge', look);
    it.project.setup = `(${look}) > seen.txt`;
    const thread = await it.open('1');
    expect(['a.txt', 'seen.txt', 'env.local'].map(thread.read)).toEqual([
      'hidden\n',
      'hidden\n',
      'x',
    ]);
    expect((await it.merge('1')).files).toContain('seen.txt');
    await it.release('1');
    expect(thread.has('.')).toBe(false);
  });
});
