import { styleText } from 'node:util';
import { pino } from 'pino';
import { loadOptions, loadSettings } from '../../config/load.ts';
import { createMask } from '../../config/mask.ts';
import { SetupError } from '../../config/setup-error.ts';
import { GUIDES } from '../../gateways/platforms.ts';
import { createLog } from '../log.ts';
import { printable } from '../setup/ask.ts';
import { checkAgent } from './agent.ts';
import { fail, type Finding, type Patient } from './finding.ts';
import { checkDisk, checkSettings, checkSpeech } from './host.ts';
import { checkPlatform } from './platform.ts';
import { checkTemporal } from './temporal.ts';

const COLOURS = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

/** `longthread doctor`. It leaves a running longthread alone. Returns the exit status. */
export async function doctor(flags: { config?: string; json?: boolean }): Promise<number> {
  const findings: Finding[] = [];
  for await (const finding of findAll(flags.config)) {
    findings.push(finding);
    if (!flags.json) console.log(lineOf(finding));
  }
  const [failures, warnings] = ['fail', 'warn'].map(
    (kind) => findings.filter(({ status }) => status === kind).length,
  );
  const end = flags.json
    ? JSON.stringify({ ok: !failures, findings }, undefined, 2)
    : `\n${failures ? `${failures} to fix` : 'Nothing to fix'}, ${warnings} to consider.`;
  // The program exits next, which would cut short what a pipe has not taken yet.
  await new Promise((resolve) => process.stdout.write(`${end}\n`, resolve));
  return failures ? 1 : 0;
}

async function* findAll(config: string | undefined): AsyncGenerator<Finding> {
  let patient: Patient;
  try {
    const loaded = await loadSettings(loadOptions(config));
    const mask = createMask(loaded.secrets);
    // The findings say what the log would.
    const log = loaded.env.LONGTHREAD_LOG
      ? await createLog(mask, loaded.env)
      : pino({ enabled: false });
    patient = { ...loaded, mask, log };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return yield fail('settings', error.message);
  }

  // All run at once, and are printed in this order.
  const checks = [
    checkSettings(patient),
    checkDisk(patient),
    checkTemporal(patient),
    ...GUIDES.map((platform) => checkPlatform(platform, patient)),
    checkSpeech(patient),
    ...Object.values(patient.settings.agents).map((agent) => checkAgent(agent, patient)),
  ];
  for (const check of checks) {
    for (const finding of await check) {
      yield { ...finding, message: printable(patient.mask.text(finding.message)) };
    }
  }
}

function lineOf({ check, status, message }: Finding): string {
  const head = `${styleText(COLOURS[status], status.padEnd(4))}  ${styleText('bold', check)}`;
  return `${head}: ${message.replaceAll('\n', '\n      ')}`;
}
