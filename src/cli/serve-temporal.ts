import { createMask } from '../config/mask.ts';
import { fileSchema } from '../config/schema.ts';
import type { TemporalSettings } from '../config/settings.ts';
import { SetupError } from '../config/setup-error.ts';
import { openStateDir } from '../config/state-dir.ts';
import { findTemporalCli } from '../temporal/cli.ts';
import { startEmbeddedTemporal } from '../temporal/embedded.ts';
import { createLog } from './log.ts';
import { stopSignals } from './signals.ts';

/** Flags, not the settings file: that needs the bot's tokens, which this process is not given. */
export interface ServerOptions {
  stateDir: string;
  namespace?: string;
  retentionDays?: string;
  port: string;
  uiPort?: string;
}

/** Runs the embedded server alone, until told to stop. */
export async function serveTemporal(options: ServerOptions): Promise<void> {
  const settings = settingsFrom(options);
  const log = await createLog(createMask([]), process.env);
  await using stateDir = await openStateDir(options.stateDir);
  const stop = stopSignals(log);
  const cli = await findTemporalCli(process.env, console.log);
  await using server = await startEmbeddedTemporal({ cli, stateDir: stateDir.path, settings, log });
  for (const note of server.notes) console.log(note);
  console.log(`Temporal: embedded on ${server.address}, with its UI at ${server.uiUrl}\nReady.`);
  await stop.asked;
}

function settingsFrom({ namespace, retentionDays, port, uiPort }: ServerOptions): TemporalSettings {
  const temporal = { namespace, retention_days: retentionDays, port, ui_port: uiPort };
  const { data, error } = fileSchema.safeParse({ temporal });
  if (data) return { ...data.temporal, tls: undefined };
  const mistakes = error.issues.map(
    ({ path, message }) => `--${String(path.at(-1)).replaceAll('_', '-')} ${message}`,
  );
  throw new SetupError(mistakes.join('\n'));
}
