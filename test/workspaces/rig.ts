import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pino } from 'pino';
import { agentSchema, resolveAgent } from '../../src/config/agent.ts';
import { createMask } from '../../src/config/mask.ts';
import type { ProjectBrief } from '../../src/contracts/project-brief.ts';
import { Workspaces } from '../../src/workspaces/index.ts';
import { shopOn } from '../support/shop.ts';

export const SECRET = 'the-bots-own-secret';
export const log = pino({ level: 'silent' });

/** A folder, as a person at a terminal uses it. */
export class Folder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  at = (name: string) => join(this.path, name);
  has = (name: string) => fs.existsSync(this.at(name));
  read = (name: string) => fs.readFileSync(this.at(name), 'utf8');

  write(files: Record<string, string>): this {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.at(name)), { recursive: true });
      fs.writeFileSync(this.at(name), text);
    }
    return this;
  }

  git(...args: string[]): string {
    const person = ['-c', 'user.name=Alice', '-c', 'user.email=alice@example.com'];
    const env = { PATH: process.env.PATH };
    const options = { cwd: this.path, env, encoding: 'utf8', stdio: 'pipe' } as const;
    return execFileSync('git', [...person, ...args], options).trimEnd();
  }

  init(): this {
    fs.mkdirSync(this.path, { recursive: true });
    this.git('init', '--quiet', '--initial-branch=main');
    return this;
  }

  commit(files: Record<string, string> = {}): this {
    this.write(files).git('add', '--all');
    this.git('commit', '--quiet', '--message=By hand');
    return this;
  }

  /** All that git knows of it, to show that nothing has changed. */
  state = () => [this.git('status', '--porcelain=2', '--branch'), this.git('diff', 'HEAD')];
}

/** A host with the project `shop`, whose folder is still to be made. */
export function host(dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'work spaces ')))) {
  const top = new Folder(dir);
  const agent = resolveAgent('coder', agentSchema.parse({ command: 'true' }), () => top.at('work'));
  const named = new Map<string, string>();
  const options = {
    projects: () => ({ root: top.at('root'), named }),
    confinement: { wrap: (_: unknown, launch: { command: string; args: string[] }) => launch },
    env: { PATH: process.env.PATH, HOME: dir, DISCORD_BOT_TOKEN: SECRET },
    mask: createMask([SECRET]),
    log,
  };
  const workspaces = new Workspaces(options);
  const project: ProjectBrief = { ...shopOn('first'), worktrees: true };
  const notes: string[] = [];
  const thread = (id: string) => ({ project, thread: `discord:${id}`, agent });
  const note = (text: string) => void notes.push(text);
  return {
    top,
    home: new Folder(top.at('root/shop')),
    agent,
    named,
    options,
    workspaces,
    project,
    notes,
    thread,
    async open(id: string, signal = new AbortController().signal) {
      return new Folder((await workspaces.open({ ...thread(id), signal, note })).cwd);
    },
    diff: (id: string) => workspaces.diff(thread(id)),
    release: (id: string) => workspaces.release(thread(id)),
    merge: (id: string, isWorking = async () => false) =>
      workspaces.merge(thread(id), { title: `Thread ${id}`, at: 1_800_000_000_000, isWorking }),
    [Symbol.dispose]: () => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 3 }),
  };
}

/** Serves a repository on loopback as /repo.git. /private.git wants a login, and /slow.git hangs. */
export async function serve(repository: Folder) {
  repository.git('update-server-info');
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const path = request.url!.replace(/\?.*/, '');
    requests.push(path);
    const file = path.replace('/repo.git', '.git');
    if (path.startsWith('/slow')) return;
    if (path.startsWith('/private')) response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
    else if (repository.has(file)) response.end(fs.readFileSync(repository.at(file)));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    address,
    requests,
    url: (name = 'repo') => `http://${address}/${name}.git`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
