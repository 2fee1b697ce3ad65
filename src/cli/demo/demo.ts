import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { loadOptions } from '../../config/load.ts';
import { cacheFolder } from '../../temporal/cli.ts';
import { commandLine, EXTENSION } from '../self.ts';
import { serve } from '../serve.ts';

/** What would lead the demo to the user's own Temporal server or agent. */
const NOT_FOR_THE_DEMO = /^(TEMPORAL_(?!CLI$)|OPENAB_)/;

/** `longthread demo`: the real program with a scripted agent. Its folder lasts, for trying a restart. */
export async function demo(): Promise<void> {
  const folder = join(cacheFolder(process.env), 'longthread', 'demo');
  const file = join(folder, 'config.toml');
  const agent = {
    command: process.execPath,
    args: [join(import.meta.dirname, `agent${EXTENSION}`), commandLine('demo')],
    working_dir: 'work',
  };
  const settings = {
    name: 'demo',
    state_dir: 'state',
    agents: { 'scripted-demo': agent },
    projects: { root: 'projects' },
    // So that Ctrl-C in mid-reply interrupts it, which is what there is to see.
    pool: { drain_secs: 0 },
  };
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(file, stringify(settings));

  const variables = Object.entries(process.env).filter(([name]) => !NOT_FOR_THE_DEMO.test(name));
  const options = { ...loadOptions(file), env: Object.fromEntries(variables) };
  await serve(['gateway', 'worker'], options, () => {
    console.log(
      '\nOpen the Console link, and send any message. The agent is a script, with no model.',
    );
    console.log(`The demo keeps its threads in ${folder}, which you may delete.`);
  });
}
