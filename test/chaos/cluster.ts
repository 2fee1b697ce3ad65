import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { reservePort } from '../../src/config/ports.ts';
import { findTemporalCli } from '../../src/temporal/cli.ts';
import { SERVER_FLAGS } from '../../src/temporal/server-flags.ts';
import { ScriptedAgent } from '../support/scripted-agent-handle.ts';
import { until } from '../support/until.ts';
import type { AgentEvent } from './records.ts';
import { Service } from './service.ts';

const ROOT = join(import.meta.dirname, '../..');
export const START_MS = 180_000;

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** A Temporal server, a gateway and two workers, with all their files and logs in `dir`. */
export async function startCluster(dir: string, config: object) {
  await using stack = new AsyncDisposableStack();
  const HOME = join(dir, 'home');
  mkdirSync(HOME);
  const NODE_COMPILE_CACHE = join(ROOT, 'node_modules/.cache/chaos');
  const env = { PATH: process.env.PATH, HOME, NODE_COMPILE_CACHE };
  const serve = (name: string, ready: RegExp, command: [string, ...string[]]) =>
    stack.use(new Service({ name, command, env, ready, logFile: join(dir, `${name}.log`) }));

  // The claim keeps other runs off this port while the server is down.
  const { port } = stack.use(await reservePort({ key: 'port', port: 0, defaultPort: 17_233 }));
  const cli = await findTemporalCli(process.env, console.error);
  const flags = [
    ['server', 'start-dev', '--headless', '--log-level', 'error'],
    ['--db-filename', join(dir, 'temporal.db'), '--ip', '127.0.0.1', '--port', String(port)],
    SERVER_FLAGS,
  ].flat();
  const temporal = serve('temporal', /Server: +\S+:\d+/, [cli, ...flags]);
  await until(() => temporal.isReady, START_MS);

  // Events go to the gateway, which must be found again after each of its deaths.
  const events = await reservePort({ key: 'port', port: 0, defaultPort: port + 1000 });
  // The gateway claims it for itself.
  events[Symbol.dispose]();
  const agent = new ScriptedAgent(join(dir, 'agent'));
  const settings = {
    ...config,
    // Confined, the agent would log the pids of another namespace.
    agent: { ...agent.table(), confine: 'off' },
    temporal: { address: `127.0.0.1:${port}`, signing_key: randomUUID() },
  };
  const longthread = (role: string, name: string) => {
    const file = join(dir, `${name}.toml`);
    const http = {
      port: role === 'gateway' ? events.port : 0,
      public_url: `http://127.0.0.1:${events.port}`,
    };
    writeFileSync(file, stringify({ state_dir: join(dir, name), ...settings, http }));
    return serve(name, /^Ready\./, [
      process.execPath,
      join(ROOT, 'src/cli.ts'),
      role,
      '--config',
      file,
    ]);
  };
  const workers = [longthread('worker', 'worker-1'), longthread('worker', 'worker-2')];
  const gateway = longthread('gateway', 'gateway');
  const services = [temporal, gateway, ...workers];
  await until(() => services.every(({ isReady }) => isReady), START_MS);

  const logFile = join(agent.dir, 'log.jsonl');
  const agentLog: AgentEvent[] = [];
  const running = stack.move();
  return {
    temporal,
    gateway,
    workers,
    services,
    server: settings.temporal,
    agentLog(): AgentEvent[] {
      const lines = existsSync(logFile) ? readFileSync(logFile, 'utf8').split('\n') : [];
      for (const line of lines.slice(agentLog.length, -1)) agentLog.push(JSON.parse(line));
      return agentLog;
    },
    /** The live processes of this run: each has `dir` in its arguments. */
    processes() {
      const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], {
        encoding: 'utf8',
      });
      const lines = table.split('\n').filter((line) => line.includes(`${dir}/`));
      return lines.map((line) => {
        const [pid, parent] = line.trim().split(/\s+/, 2).map(Number);
        return { pid: pid!, parent, line };
      });
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
