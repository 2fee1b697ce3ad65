import { rmSync } from 'node:fs';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { describeNeeding } from '../support/programs.ts';
import { host } from './rig.ts';

jest.setTimeout(60_000);

const FILES = { 'a.txt': '1\n2\n3\n4\n5\n', 'b.txt': 'b\n', '.gitignore': '*.local\n' };

let it: ReturnType<typeof host>;
beforeEach(() => void (it = host()).home.init().commit(FILES));
afterEach(() => it[Symbol.dispose]());

describeNeeding(['git'], 'a diff', () => {
  test('has committed, uncommitted and new work, nobody else’s, and changes nothing', async () => {
    const thread = await it.open('1');
    expect(await it.diff('1')).toEqual({ headline: 'This thread has no changes to show.' });
    thread.commit({ 'b.txt': 'b2\n' }).write({ 'a.txt': '1\n', 'né.txt': 'new\n', 'x.local': '' });
    it.home.commit({ 'other.txt': 'other\n' });
    const before = thread.state();
    const { headline, files, patch } = await it.diff('1');
    expect(headline).toBe('3 files changed, 2 insertions(+), 5 deletions(-).');
    expect(files).toBe('a.txt +0 -4\nb.txt +1 -1\nné.txt +1 -0');
    expect(thread.state()).toEqual(before);
    it.home.git('apply', it.top.write({ patch: patch! }).at('patch'));
    expect(['a.txt', 'b.txt', 'né.txt'].map(it.home.read)).toEqual(['1\n', 'b2\n', 'new\n']);
  });

  test('that is too large is only summed up', async () => {
    const many = Array.from({ length: 20 }, (_, n) => [`f${n}`, `line ${n}\n`.repeat(10_000)]);
    (await it.open('1')).write(Object.fromEntries(many));
    expect(await it.diff('1')).toEqual({
      headline: expect.stringMatching(/^20 files changed.*over 1 MB/),
      files: expect.stringMatching(/and 5 more$/),
    });
  });

  test('of a shared folder says that it is shared', async () => {
    it.project.worktrees = false;
    (await it.open('1')).write({ 'c.txt': 'c\n' });
    expect((await it.diff('1')).headline).toMatch(/^Threads share this folder.*1 file changed/);
    expect((await it.merge('1')).headline).toContain('its work is home');
  });
});

describeNeeding(['git'], 'a merge', () => {
  test('brings home two threads’ edits of one file, and keeps what is uncommitted there', async () => {
    (await it.open('1')).write({ 'a.txt': 'one\n2\n3\n4\n5\n' });
    (await it.open('2')).commit({ 'a.txt': '1\n2\n3\n4\ntwo\n' }).write({ 'c.txt': 'c\n' });
    it.home.write({ 'b.txt': 'mine\n', 'staged.txt': 's\n' }).git('add', 'staged.txt');
    expect(await Promise.all([it.merge('1'), it.merge('2')])).toMatchObject([
      { headline: expect.stringMatching(/^Merged into main: 1 file/), files: 'a.txt +1 -1' },
      { files: 'a.txt +1 -1\nc.txt +1 -0' },
    ]);
    expect(it.home.read('a.txt')).toBe('one\n2\n3\n4\ntwo\n');
    expect(it.home.git('status', '--short')).toBe(' M b.txt\nA  staged.txt');

    const merged = it.home.state();
    expect((await it.merge('1')).headline).toContain('nothing to merge');
    expect((await it.diff('2')).headline).toContain('no changes');
    expect(it.home.state()).toEqual(merged);
  });

  test('names a conflict and changes nothing, then takes the agent’s resolution', async () => {
    const thread = (await it.open('1')).write({ 'b.txt': 'thread\n', 'c.txt': 'c\n' });
    it.home.commit({ 'b.txt': 'home\n' });
    const before = [it.home.state(), thread.state()];
    expect(await it.merge('1')).toEqual({
      headline: expect.stringMatching(/^Nothing was merged.*conflict with main/),
      files: 'b.txt',
    });
    expect([it.home.state(), thread.state()]).toEqual(before);

    expect(() => thread.commit().git('merge', 'main')).toThrow();
    expect(await it.merge('1')).toEqual({
      headline: expect.stringContaining('finish resolving'),
      files: 'b.txt',
    });
    thread.write({ 'b.txt': 'both\n' }).git('add', 'b.txt');
    await it.merge('1');
    expect(it.home.read('b.txt')).toBe('both\n');
  });

  test.each(['b.txt', 'new.txt', 'key.local'])(
    'never overwrites an uncommitted %s in the project’s folder',
    async (name) => {
      const thread = (await it.open('1')).write({ [name]: 'thread\n', 'c.txt': 'c\n' });
      thread.git('add', '--force', name);
      it.home.write({ [name]: 'mine\n' }).git('config', 'merge.autoStash', 'true');
      const before = [it.home.state(), thread.state()];
      expect(await it.merge('1')).toEqual({
        headline: expect.stringContaining('has uncommitted work'),
        files: name,
      });
      expect([it.home.state(), thread.state()]).toEqual(before);
      expect(it.home.read(name)).toBe('mine\n');
    },
  );

  test('is refused while a turn runs, or the project’s folder is on no branch', async () => {
    (await it.open('1')).write({ 'c.txt': 'c\n' });
    await expect(it.merge('1', async () => true)).rejects.toThrow('still working');
    it.home.git('switch', '--detach');
    await expect(it.merge('1')).rejects.toThrow('on no branch');
    expect(it.home.has('c.txt')).toBe(false);
  });

  test('takes the commits that /diff shows of a worktree whose folder was deleted', async () => {
    expect((await it.diff('1')).headline).toContain('no changes');
    expect((await it.merge('1')).headline).toContain('nothing to merge');
    rmSync((await it.open('1')).commit({ 'c.txt': 'c\n' }).path, { recursive: true });
    it.home.commit({ 'other.txt': 'other\n' }).write({ 'b.txt': 'mine\n' });
    expect((await it.diff('1')).files).toBe('c.txt +1 -0');
    expect((await it.merge('1')).files).toBe('c.txt +1 -0');
    expect(it.home.read('c.txt')).toBe('c\n');
    expect((await it.diff('1')).headline).toContain('no changes');
  });

  test('works in a repository that has no commit yet', async () => {
    rmSync(it.home.path, { recursive: true });
    it.home.init();
    for (const id of ['1', '2']) (await it.open(id)).write({ [id]: `${id}\n` });
    const idle = await it.open('3');
    expect((await it.merge('3')).headline).toContain('nothing to merge');
    await it.release('3');
    expect(idle.has('.')).toBe(false);
    expect((await it.diff('1')).files).toBe('1 +1 -0');
    await it.merge('1');
    await it.merge('2');
    expect(it.home.git('ls-files')).toBe('1\n2');
  });
});
