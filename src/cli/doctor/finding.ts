import type { Logger } from 'pino';
import type { LoadedSettings } from '../../config/load.ts';
import type { Mask } from '../../config/mask.ts';
import { SetupError } from '../../config/setup-error.ts';

export interface Finding {
  /** What was looked at, such as "discord bot_token". */
  check: string;
  /** A warning does not keep the bot from answering. */
  status: 'ok' | 'warn' | 'fail';
  /** What was seen and, unless all is well, the fix. */
  message: string;
}

export interface Patient extends LoadedSettings {
  mask: Mask;
  log: Logger;
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message });
export const warn = (check: string, message: string): Finding => ({
  check,
  status: 'warn',
  message,
});
export const fail = (check: string, message: string): Finding => ({
  check,
  status: 'fail',
  message,
});

/** Runs steps that build on each other. An error ends them, as a failure of the step that it hit. */
export async function examine(
  subject: string,
  steps: (begin: (step: string) => string) => AsyncIterable<Finding>,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  let check = subject;
  try {
    for await (const finding of steps((step) => (check = `${subject} ${step}`))) {
      findings.push(finding);
    }
  } catch (error) {
    const message = error instanceof SetupError ? error.message : `Not checked: ${String(error)}`;
    findings.push(fail(check, message));
  }
  return findings;
}
