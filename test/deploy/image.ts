// Stands in for the image and its runtime: the packed tarball, behind the image's own init and
// launchers, run by a user who is not root. A folder takes the place of each mount.
import {
  chmod,
  chown,
  copyFile,
  glob,
  mkdir,
  mkdtemp,
  readFile,
  writeFile,
} from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { findProgram } from '../../src/config/find-program.ts';
import { temporalCli } from '../support/temporal.ts';
import { ROOT } from './chart.ts';
import { install } from './install.ts';
import { Program } from './program.ts';

const NOBODY = 65_534;
const USER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

export interface Container {
  args: string[];
  env: Record<string, string>;
  /** The text of /etc/longthread/config.toml. */
  config?: string;
  /** By mount path, the name of a volume. Each keeps its files as long as the image lasts. */
  volumes: Record<string, string>;
}

export async function buildImage() {
  const folder = await install(async (into) => {
    const { stdout } = await execa('npm', ['pack', '--pack-destination', into], { cwd: ROOT });
    return join(into, stdout.split('\n').at(-1)!);
  });
  const at = (...path: string[]) => join(folder.path, ...path);
  async function copy(file: string, to: string, mode: number): Promise<void> {
    await mkdir(dirname(at(to)), { recursive: true });
    await copyFile(file, at(to));
    await chmod(at(to), mode);
  }

  await chmod(folder.path, 0o755);
  for (const name of ['node', 'tini', 'env']) {
    // Not 0711, as in the image, because here the owner may be the one who runs them.
    await copy(findProgram(name, process.env)!, `sealed/${name}`, 0o111);
  }
  // The checkout, and what is in our home folder, may be closed to that user.
  await copy(process.execPath, 'bin/node', 0o755);
  await copy(await temporalCli(), 'bin/temporal', 0o755);
  for await (const file of glob(join(ROOT, 'test/support/scripted-agent*.ts'))) {
    await copy(file, `agent/${basename(file)}`, 0o644);
  }
  await writeFile(at('agent/package.json'), '{ "type": "module" }');
  const relocate = (text: string) =>
    text
      .replaceAll('/opt/longthread/sealed', at('sealed'))
      .replaceAll('/opt/longthread', at('node_modules/longthread'));
  for (const name of ['longthread', 'as-agent']) {
    const script = await readFile(join(ROOT, 'deploy/image', name), 'utf8');
    await writeFile(at('bin', name), relocate(script), { mode: 0o755 });
  }
  const dockerfile = await readFile(join(ROOT, 'Dockerfile'), 'utf8');
  const entrypoint = JSON.parse(relocate(/^ENTRYPOINT (.*)/m.exec(dockerfile)![1]!));
  const imageEnv = { PATH: `${at('bin')}:/usr/bin:/bin`, TEMPORAL_CLI: at('bin/temporal') };

  async function run({ args, env, config = '', volumes }: Container): Promise<Program> {
    const folders: Record<string, string> = { '/etc/longthread': await mkdtemp(at('config-')) };
    for (const [path, name] of Object.entries(volumes)) folders[path] = at('volumes', name);
    for (const path of Object.values(folders)) {
      await mkdir(path, { recursive: true });
      if (USER) await chown(path, USER.uid, USER.gid);
    }
    const paths = new RegExp(Object.keys(folders).join('|'), 'g');
    const mount = (text: string) => text.replaceAll(paths, (path) => folders[path]!);
    await writeFile(mount('/etc/longthread/config.toml'), mount(config));

    const variables = { HOME: '/home/agent', LONGTHREAD_CONFIG: '/etc/longthread/config.toml' };
    return new Program([...entrypoint, ...args.map(mount)], {
      ...USER,
      cwd: folders['/home/agent'] ?? folder.path,
      // tini is not the first process here, so it has to ask for the orphans.
      env: {
        ...imageEnv,
        TINI_SUBREAPER: '1',
        ...JSON.parse(mount(JSON.stringify({ ...variables, ...env }))),
      },
    });
  }

  return {
    run,
    /** The scripted agent, with its sessions in the home folder. */
    agent: {
      command: 'node',
      args: [at('agent/scripted-agent.ts'), '--dir', '/home/agent/.agent'],
    },
    exec: ([command, ...args]: string[], env: Record<string, string>) =>
      execa(command!, args, { ...USER, cwd: '/', env: { ...imageEnv, ...env }, extendEnv: false }),
    [Symbol.asyncDispose]: folder[Symbol.asyncDispose],
  };
}
