#!/usr/bin/env node
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import type { ServerOptions } from './cli/serve-temporal.ts';
import type { Role } from './cli/serve.ts';
import { SetupError } from './config/setup-error.ts';

// Beside our own code, which a confined agent cannot write to, and not in the shared temp folder.
enableCompileCache(join(import.meta.dirname, '../node_modules/.cache/compiled'));

const program = new Command('longthread')
  .description(manifest.description)
  .version(manifest.version);

interface Flags {
  config?: string;
}

/** Each action imports its own code, so that --help and --version answer at once. */
function command(name: string, description: string, parent = program): Command {
  return parent
    .command(name)
    .description(description)
    .option(
      '-c, --config <file>',
      'the settings (default: ./config.toml, ~/.longthread/config.toml)',
    );
}

function serving(name: string, description: string, roles: Role[]): void {
  command(name, description).action(async ({ config }: Flags) => {
    const { loadOptions } = await import('./config/load.ts');
    const { serve } = await import('./cli/serve.ts');
    await serve(roles, loadOptions(config));
  });
}

command('start', 'run the gateway, a worker and, unless one is set, a Temporal server').action(
  async ({ config }: Flags) => {
    const { start } = await import('./cli/first-run.ts');
    await start(config);
  },
);

command('setup', 'choose agents, and connect Discord or Slack, step by step').action(
  async ({ config }: Flags) => {
    const { setup } = await import('./cli/setup/wizard.ts');
    await setup(config);
  },
);

command('doctor', 'check the settings and all that they name, and say how to fix what is wrong')
  .option('--json', 'print the findings as JSON')
  .action(async (flags: Flags & { json?: boolean }) => {
    const { doctor } = await import('./cli/doctor/doctor.ts');
    process.exitCode = await doctor(flags);
  });

program
  .command('demo')
  .description('try it in the browser with a scripted agent, and no account or key')
  .action(async () => {
    const { demo } = await import('./cli/demo/demo.ts');
    await demo();
  });

const service = program.command('service').description('keep it running in the background');
command('install', 'write and start a systemd user unit, or a launchd agent', service)
  .option('--no-start', 'only write the file')
  .action(async (flags: Flags & { start: boolean }) => {
    const { installService } = await import('./cli/service/install.ts');
    await installService(flags);
  });

const project = program.command('project').description('name the repositories that chat may open');
command('add <path>', 'name a repository that lives outside [projects] root', project)
  .option('--name <name>', "the project's name (default: the folder's)")
  .action(async (path: string, flags: Flags & { name?: string }) => {
    const { addProject } = await import('./cli/project.ts');
    await addProject(path, flags);
  });

serving('gateway', 'run only the gateway, which takes chat events to a Temporal server', [
  'gateway',
]);
serving('worker', 'run only a worker, which runs threads and agents for a Temporal server', [
  'worker',
]);

program
  .command('temporal')
  .description('run only the embedded Temporal server, out of reach of the agent and its files')
  .requiredOption('--state-dir <folder>', 'where its database is kept')
  .option('--namespace <name>', 'the namespace to make (default: "default")')
  .option('--retention-days <days>', 'how long closed histories are kept (default: 30)')
  .option('--port <port>', 'its port on loopback', '7233')
  .option('--ui-port <port>', "its UI's port on loopback (default: 8233, or the next free one)")
  .action(async (options: ServerOptions) => {
    const { serveTemporal } = await import('./cli/serve-temporal.ts');
    await serveTemporal(options);
  });

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
// Everything has been shut down in order. A write that still waits for a rate limit is owed by Temporal.
process.exit();
