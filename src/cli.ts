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

function serving(name: string, description: string, roles: Role[]): void {
  program
    .command(name)
    .description(description)
    .option(
      '-c, --config <file>',
      'the settings (default: ./config.toml, ~/.longthread/config.toml)',
    )
    .action(async ({ config }: { config?: string }) => {
      // Loaded here, so that --help and --version answer at once.
      const { serve } = await import('./cli/serve.ts');
      await serve(roles, config);
    });
}

serving('start', 'run the gateway, a worker and, unless one is set, a Temporal server', [
  'gateway',
  'worker',
]);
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
