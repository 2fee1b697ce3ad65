import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { gitUrlRefusal } from '../../src/contracts/git-url.ts';
import { inside } from '../../src/workspaces/folders.ts';
import { WorkspaceError } from '../../src/workspaces/index.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { Folder, host, serve } from './rig.ts';

jest.setTimeout(60_000);

let it: ReturnType<typeof host>;
beforeEach(() => void (it = host()));
afterEach(() => it[Symbol.dispose]());

const prepare = (name: string, more = {}, signal?: AbortSignal) =>
  it.workspaces.prepare({ home: { kind: 'either', name }, ...more }, it.agent, signal);
const elsewhere = () => new Folder(it.top.at('elsewhere')).init().commit({ 'web/a.txt': 'a\n' });

describeNeeding(['git'], 'a project’s folder', () => {
  test('is made under the root, and reused after that', async () => {
    const home = { kind: 'root', folder: 'shop' } as const;
    expect(it.workspaces.has(home)).toBe(false);
    expect(await prepare('shop')).toEqual({ home, how: 'made', isGit: false, clonedByUs: false });
    expect(it.workspaces.has(home)).toBe(true);
    it.home.init();
    expect(await prepare('shop')).toEqual({ home, how: 'reused', isGit: true, clonedByUs: false });
  });

  test('is the repository of that name on the host, if there is one', async () => {
    it.named.set('shop', elsewhere().path);
    expect(await prepare('shop', { subfolder: 'web' })).toMatchObject({
      home: { kind: 'named', name: 'shop' },
      how: 'named',
    });
    await expect(prepare('shop', { subfolder: 'app' })).rejects.toThrow('no folder “app”');
    expect(it.workspaces.has({ kind: 'named', name: 'constructor' })).toBe(false);
  });

  test('is cloned once, however many ask, and never over other files', async () => {
    using server = await serve(elsewhere());
    const gitUrl = server.url();
    it.top.write({ 'root/.cloning/shop/left-by-a-crash': '' });
    const both = await Promise.all([prepare('shop', { gitUrl }), prepare('shop', { gitUrl })]);
    expect(both).toMatchObject([
      { how: 'cloned', clonedByUs: true },
      { how: 'reused', clonedByUs: true },
    ]);
    expect(readdirSync(it.home.path).toSorted()).toEqual(['.git', 'web']);
    await expect(prepare('shop', { gitUrl: server.url('other') })).rejects.toThrow('no clone of');
  });

  test('does not appear if the clone needs a password, fails or is cut short', async () => {
    using server = await serve(elsewhere());
    await expect(prepare('shop', { gitUrl: server.url('private') })).rejects.toThrow(
      'terminal prompts disabled',
    );
    await expect(prepare('shop', { gitUrl: server.url('missing') })).rejects.toThrow('not found');
    const stop = new AbortController();
    const slow = prepare('shop', { gitUrl: server.url('slow') }, stop.signal);
    await until(() => server.requests.some((path) => path.startsWith('/slow')));
    stop.abort(new Error('Stopped'));
    await expect(slow).rejects.toThrow('Stopped');
    expect(readdirSync(it.top.at('root'), { recursive: true })).toEqual(['.cloning']);
  });

  test('gets none of a clone’s submodules', async () => {
    const source = elsewhere();
    source.git('-c', 'protocol.file.allow=always', 'submodule', 'add', source.path, 'inner');
    using server = await serve(source.commit());
    it.top.write({ '.gitconfig': '[submodule]\nrecurse=true\n[protocol "file"]\nallow=always\n' });
    await prepare('shop', { gitUrl: server.url() });
    const thread = await it.open('1');
    expect([it.home, thread].flatMap((folder) => readdirSync(folder.at('inner')))).toEqual([]);
  });

  test('is never outside the root, whatever its name', async () => {
    const { path } = elsewhere();
    mkdirSync(it.top.at('root'));
    symlinkSync(path, it.top.at('root/link'));
    for (const name of ['', '.', '..', '../elsewhere', path, '-x', '.worktrees', 'a\nb', 'link']) {
      await expect(prepare(name)).rejects.toThrow(WorkspaceError);
    }
    expect(readdirSync(it.top.at('root'))).toEqual(['link']);
  });

  test('is never cloned from a path, a helper program or a URL with a login', async () => {
    const source = elsewhere();
    using server = await serve(source);
    const ran = `touch ${it.top.at('ran')}`;
    const local = [source.path, '../../elsewhere', `file://${source.path}`, 'file:/elsewhere'];
    for (const gitUrl of ['', ...local, `ext::${ran}`, `--upload-pack=${ran}`, 'ssh://-V/x']) {
      await expect(prepare('shop', { gitUrl })).rejects.toThrow('A git URL looks like');
    }
    for (const start of ['http://alice:hunter2', 'http://hunter2', 'ssh://alice:hunter2']) {
      const error = await prepare('shop', { gitUrl: `${start}@${server.address}/repo.git` }).catch(
        String,
      );
      expect(error).toContain('has a login');
      expect(error).not.toContain('hunter2');
    }
    expect([server.requests, it.top.has('ran'), it.top.has('root')]).toEqual([[], false, false]);
  });
});

test.each([
  'https://example.com/team/repo.git',
  'https://example.com:8443/~team/my%20repo/',
  'git@example.com:team/repo.git',
  'ssh://git@example.com:2222/team/repo',
  'git://example.com/repo',
])('%s has the shape of a git URL', (url) => expect(gitUrlRefusal(url)).toBeUndefined());

test('a subfolder stays inside its project', async () => {
  const top = it.home.write({ 'web/a': '' }).path;
  symlinkSync(it.top.path, it.home.at('out'));
  expect(inside(top, './web/')).toBe(`${top}/web`);
  const steps = fc.array(fc.constantFrom('web', 'new', '.', ''), { maxLength: 3 });
  await fc.assert(
    fc.property(fc.constantFrom('..', 'out', '.git', '\0', '/tmp'), steps, (first, rest) => {
      expect(() => inside(top, [first, ...rest].join('/'))).toThrow('inside the project');
    }),
    { seed: 7 },
  );
});
