import { existsSync } from 'node:fs';
import { access, constants, stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { platformsIn } from '../../config/settings.ts';
import { SetupError } from '../../config/setup-error.ts';
import { shellWord } from '../../config/shell-word.ts';
import { examine, fail, ok, warn, type Finding, type Patient } from './finding.ts';

const GIGABYTE = 1e9;
const FREE_BYTES = { least: 0.1 * GIGABYTE, comfortable: GIGABYTE };
const SPEECH_MS = 10_000;
const Models = z.object({ data: z.array(z.object({ id: z.string() })) });

export function checkSettings(patient: Patient): Promise<Finding[]> {
  const { file, settings, warnings, privateFiles } = patient;
  return examine('settings', async function* () {
    yield ok('settings', `${file} has no mistake.`);
    yield* warnings.map((warning) => warn('settings', warning));
    if (!settings.http.console && platformsIn(settings).length === 0) {
      yield fail('settings', 'There is no chat. Add a platform, or set [http] console = true.');
    }
    for (const secret of privateFiles.filter((each) => each !== file)) {
      if (((await stat(secret)).mode & 0o077) === 0) continue;
      yield warn('settings', `Other users can read ${secret}. Run: chmod 600 ${shellWord(secret)}`);
    }
  });
}

export function checkDisk({ settings }: Patient): Promise<Finding[]> {
  const working = Object.values(settings.agents).map((agent) => agent.working_dir);
  return examine('disk', async function* () {
    for (const folder of new Set([settings.state_dir, ...working])) yield await checkFolder(folder);
  });
}

async function checkFolder(folder: string): Promise<Finding> {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    // The slash makes a plain file fail too.
    await access(`${existing}/`, constants.W_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return fail('disk', `Cannot write to ${folder} (${code}). Set a folder that this user owns.`);
  }
  const { bavail, bsize } = await statfs(existing);
  const free = bavail * bsize;
  const seen = `${folder} has ${(free / GIGABYTE).toFixed(1)} GB free.`;
  if (free >= FREE_BYTES.comfortable) return ok('disk', seen);
  return (free < FREE_BYTES.least ? fail : warn)('disk', `${seen} Make room there.`);
}

/** Lists the models, which costs nothing: https://platform.openai.com/docs/api-reference/models/list */
export function checkSpeech({ settings: { stt } }: Patient): Promise<Finding[]> {
  const check = 'speech-to-text';
  return examine(check, async function* () {
    if (!stt.enabled) return;
    const response = await fetch(`${stt.base_url.replace(/\/$/, '')}/models`, {
      headers: stt.api_key ? { authorization: `Bearer ${stt.api_key}` } : {},
      signal: AbortSignal.timeout(SPEECH_MS),
      redirect: 'error',
    }).catch((error: Error) => {
      const { message } = Error.isError(error.cause) ? error.cause : error;
      throw new SetupError(`No answer (${message}). Check [stt] base_url.`);
    });
    if ([401, 403].includes(response.status)) {
      throw new SetupError(`The service answered HTTP ${response.status}. Check [stt] api_key.`);
    }
    if (!response.ok) {
      const seen = `The service lists no models (HTTP ${response.status}), as some local ones do not.`;
      return yield warn(check, `${seen} Send a voice message to be sure.`);
    }
    const { data } = Models.parse(await response.json());
    yield data.some(({ id }) => id === stt.model)
      ? ok(check, `The service has ${stt.model}.`)
      : warn(check, `The service does not list ${stt.model}. Check [stt] model.`);
  });
}
