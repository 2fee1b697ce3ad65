import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { findSettings, loadOptions, type LoadOptions } from '../config/load.ts';
import { become, commandLine, hasTerminal } from './self.ts';
import { serve, type Role } from './serve.ts';

const ROLES: Role[] = ['gateway', 'worker'];

/** `longthread start`. With no settings anywhere, it first writes some for the agents that it finds. */
export async function start(config: string | undefined): Promise<void> {
  const options = loadOptions(config);
  const isNamed = Boolean(config || options.env.LONGTHREAD_CONFIG);
  if (isNamed || (await findSettings(options)).text !== undefined) return serve(ROLES, options);

  const isAttended = hasTerminal() && !options.env.CI && (await isInForeground());
  await writeFirstSettings(options, isAttended);
  let wantsWizard = false;
  await serve(ROLES, options, (shutDown) => {
    const how = isAttended ? 'type "setup" here, or run' : 'run';
    console.log('\nOpen the Console link to talk to your agent.');
    console.log(`To add Discord or Slack, ${how} \`${commandLine('setup')}\`.`);
    if (!isAttended) return;
    // A whole word, because people press Enter in a terminal for no reason.
    createInterface({ input: process.stdin, terminal: false }).on('line', (line) => {
      if (line.trim().toLowerCase() !== 'setup') return;
      wantsWizard = true;
      shutDown();
    });
  });
  if (wantsWizard) become('setup');
}

async function writeFirstSettings(options: LoadOptions, isAttended: boolean): Promise<void> {
  const { addAgents, requireAgents } = await import('./setup/agents.ts');
  const { Draft } = await import('./setup/draft.ts');
  const [first, ...others] = await requireAgents(options.env, isAttended);
  const draft = await Draft.open(options);
  draft.set(['agent', 'preset'], first);
  addAgents(draft, others);
  await draft.save();
  console.log(`Found ${[first, ...others].join(', ')}, and wrote ${draft.file}.`);
}

/** A job in the background is stopped if it reads its terminal. `ps` marks the others with a plus. */
async function isInForeground(): Promise<boolean> {
  const { stdout } = await execa('ps', ['-o', 'stat=', '-p', String(process.pid)], {
    env: { PATH: '/bin:/usr/bin' },
    extendEnv: false,
    reject: false,
  });
  return stdout?.includes('+') ?? false;
}
