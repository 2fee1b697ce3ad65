import { once } from 'node:events';
import * as fs from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { pino } from 'pino';
import { prepareConfinement } from '../../src/agents/confinement.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';

const CHECKOUT = resolve(import.meta.dirname, '../..');
const OPENCODE = join(CHECKOUT, 'node_modules/.bin/opencode');
const NOBODY = 65_534;
const isRoot = process.getuid() === 0;
const { PATH } = process.env;
let stack, home;
const at = (path) => resolve(home, path);

beforeEach(async () => {
  stack = new AsyncDisposableStack();
  home = stack.use(await fs.mkdtempDisposable(join(tmpdir(), 'confined '))).path;
  await write({
    'bots/a/config.toml': 'SECRET',
    'bots/a/config.toml~': 'SECRET',
    'bots/a/notes': 'open',
    'bots/state/signing-key': 'SECRET',
    'work/file': 'open',
    '.login': 'open',
  });
});
afterEach(() => stack.disposeAsync());

async function write(files) {
  for (const [path, content] of Object.entries(files)) {
    await fs.mkdir(dirname(at(path)), { recursive: true });
    await fs.writeFile(at(path), content);
  }
}

async function confine({ work = 'work', mode = 'auto', env = { PATH }, files } = {}) {
  const agent = { name: 'coder', confine: mode, working_dir: at(work), env: {} };
  const confinement = await prepareConfinement({
    agents: [agent],
    hidden: {
      files: (files ?? ['bots/a/config.toml', 'bots/a/.env']).map(at),
      folders: [at('bots/state')],
    },
    env: { ...env, HOME: home },
    log: pino({ level: 'silent' }),
  });
  const wrap = (command, ...args) => confinement.wrap(agent, { command, args });
  function run({ command, args }, options) {
    const child = execa(command, args, {
      cwd: agent.working_dir,
      env: { PATH, HOME: home },
      extendEnv: false,
      reject: false,
      ...options,
    });
    stack.defer(async () => {
      child.kill('SIGKILL');
      await child;
    });
    return child;
  }
  const sh = (script, options) => run(wrap('sh', '-c', script), options);
  return { warnings: confinement.warnings, said: confinement.describe(agent), wrap, run, sh };
}

test('without bubblewrap, auto says how to get it and required refuses to start', async () => {
  const { said, wrap } = await confine({ env: {} });
  expect(said).toMatch(/^not confined.*(apt install bubblewrap|needs Linux)/);
  expect(wrap('agent', 'acp')).toEqual({ command: 'agent', args: ['acp'] });
  await expect(confine({ env: {}, mode: 'required' })).rejects.toThrow('confine = "required", but');
});

test('off runs the agent as it is', async () => {
  const { said, sh } = await confine({ mode: 'off' });
  expect(said).toContain('confine is "off"');
  expect((await sh('cat ~/bots/a/config.toml')).stdout).toBe('SECRET');
});

const linux = { met: process.platform === 'linux', what: 'Linux' };

describeNeeding([linux, 'bwrap', 'git', 'ssh', 'ps'], 'a confined agent', () => {
  test('finds no secret, but all else', async () => {
    const { sh, said, warnings } = await confine();
    expect([said, warnings]).toEqual(['confined by bubblewrap', []]);
    const { stdout } = await sh('cd; grep -r . . | sort');
    expect(stdout.split('\n')).toEqual([
      './.login:open',
      './bots/a/notes:open',
      './work/file:open',
    ]);
  });

  test.each([
    'echo x > ~/bots/a/config.toml',
    'echo x > ~/bots/a/.env',
    'echo x > ~/bots/state/signing-key',
    'mv ~/bots ~/moved',
    'mv ~/bots/a ~/bots/b',
    'umount ~/bots/state',
    'unshare --map-root-user --mount umount ~/bots/state',
    `test -w '${CHECKOUT}/package.json'`,
    `test -w '${CHECKOUT}/node_modules'`,
    `test -w '${process.execPath}'`,
    `test -e /proc/${process.pid}/environ`,
    `kill -0 ${process.pid}`,
  ])('cannot: %s', async (script) => {
    const { sh } = await confine();
    expect((await sh(`(${script}) || echo refused`)).stdout).toBe('refused');
  });

  test('does not see files that an editor saves by renaming while it runs', async () => {
    const agent = (await confine()).sh('echo up; read go; grep -r SECRET ~; echo done');
    await once(agent.stdout, 'data');
    for (const name of ['config.toml', '.env']) {
      await write({ 'bots/a/saving': 'SECRET' });
      await fs.rename(at('bots/a/saving'), at(`bots/a/${name}`));
    }
    agent.stdin.end();
    expect((await agent).stdout).toBe('up\ndone');
  });

  test('does not see a config that is a link, by either name', async () => {
    await write({ 'vault/real.toml': 'SECRET' });
    await fs.symlink(at('vault/real.toml'), at('bots/a/.env'));
    expect((await (await confine()).sh('grep -R SECRET ~; echo done')).stdout).toBe('done');
  });

  test.each([
    ['inside the state folder', 'bots/state/work', 0],
    ['beside the config', 'bots/a/work', 0],
    ['around both', '.', 2],
    ["in the config's own folder", 'bots/a', 2],
  ])('keeps a working_dir %s', async (_, work, warned) => {
    await fs.rm(at('bots/a/config.toml~'));
    await fs.mkdir(at(work), { recursive: true });
    const { sh, warnings } = await confine({ work });
    const { stdout } = await sh('echo made > a && mv a b; grep -rs SECRET ~; echo done');
    expect(stdout).toBe('done');
    expect(await fs.readFile(join(at(work), 'b'), 'utf8')).toBe('made\n');
    expect(warnings).toHaveLength(warned);
  });

  test('is refused when its working_dir is the state folder itself', async () => {
    await expect(confine({ work: 'bots/state', mode: 'required' })).rejects.toThrow('own state');
  });

  test('may change longthread when that checkout is its working_dir', async () => {
    const { sh } = await confine({ work: CHECKOUT });
    expect((await sh('test -w package.json')).exitCode).toBe(0);
  });

  test('keeps HOME, git, ssh and the network', async () => {
    const server = stack.use(createServer((_, response) => response.end('online')));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    const { stdout, stderr } = await (
      await confine()
    ).sh(`set -e
      git config --global user.name Agent; git config --global user.email agent@example.com
      git init -q -b main; git add .; git commit -qm First; git log --format=%an
      ssh -G 127.0.0.1 >/dev/null 2>&1
      node -e "fetch('${url}').then((answer) => answer.text()).then(console.log)"`);
    expect({ stdout, stderr }).toEqual({ stdout: 'Agent\nonline', stderr: '' });
    expect(await fs.readFile(at('.gitconfig'), 'utf8')).toContain('Agent');
  });

  test('gets the end of its input, and its exit status comes back', async () => {
    const result = await (await confine()).sh('cat; exit 7', { input: 'hello' });
    expect(result).toMatchObject({ stdout: 'hello', exitCode: 7 });
  });

  test('dies with us, and so does all that it started', async () => {
    const { wrap, run } = await confine();
    const marker = `sleep 600.${process.pid}`;
    const { command, args } = wrap('sh', '-c', `setsid ${marker} & ${marker}`);
    const script = `require('child_process').spawn(...${JSON.stringify([command, args])})`;
    const longthread = run({ command: 'node', args: ['-e', script] });
    const sleepers = async () =>
      (await execa('ps', ['-e', '-o', 'args='], { lines: true })).stdout.filter(
        (line) => line === marker,
      ).length;
    await until(async () => (await sleepers()) === 2);
    longthread.kill('SIGKILL');
    await until(async () => expect(await sleepers()).toBe(0));
  });

  test('is confined just the same for a user who is not root', async () => {
    const launch = { command: '/bin/sh', args: ['-c', 'id -u; grep -rs SECRET ~; cat ~/.login'] };
    const source = join(CHECKOUT, 'src/agents/confinement.ts');
    const script = `
      const { prepareConfinement } = await import(${JSON.stringify(source)});
      const { execFileSync } = await import('node:child_process');
      const { HOME } = process.env;
      if (${isRoot}) { process.setgid(${NOBODY}); process.setuid(${NOBODY}); }
      const agent = { confine: 'required', working_dir: HOME + '/work', env: {} };
      const hidden = { files: [HOME + '/bots/a/config.toml'], folders: [HOME + '/bots/state'] };
      const confinement = await prepareConfinement({
        agents: [agent], hidden, env: process.env, log: { debug() {} },
      });
      const { command, args } = confinement.wrap(agent, ${JSON.stringify(launch)});
      execFileSync(command, args, { stdio: 'inherit' });`;
    if (isRoot) await execa('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);
    const { run } = await confine();
    const { stdout, stderr } = await run({ command: 'node', args: ['-e', script] });
    const uid = isRoot ? NOBODY : process.getuid();
    expect({ stdout, stderr }).toEqual({ stdout: `${uid}\nopen`, stderr: '' });
  });
});

describeNeeding([linux, 'bwrap', OPENCODE], 'real OpenCode', () => {
  test('starts confined, answers initialize, and ends with its input', async () => {
    const { wrap, run } = await confine();
    const { command, args } = wrap(OPENCODE, 'acp');
    const agent = run(
      // A network of its own, with only loopback.
      { command, args: ['--unshare-net', ...args] },
      {
        env: {
          PATH,
          HOME: home,
          OPENCODE_DISABLE_MODELS_FETCH: '1',
          OPENCODE_DISABLE_AUTOUPDATE: '1',
        },
      },
    );
    const params = { protocolVersion: 1, clientCapabilities: {} };
    agent.stdin.write(
      `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`,
    );
    const [answer] = await once(agent.stdout, 'data');
    expect(JSON.parse(answer).result).toMatchObject({ agentInfo: { name: 'OpenCode' } });
    agent.stdin.end();
    expect((await agent).exitCode).toBe(0);
  });
});
