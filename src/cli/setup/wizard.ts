import * as clack from '@clack/prompts';
import { optionalFlag } from '../../config/fields.ts';
import { loadOptions, loadSettings } from '../../config/load.ts';
import { createMask } from '../../config/mask.ts';
import { SetupError } from '../../config/setup-error.ts';
import { GUIDES } from '../../gateways/platforms.ts';
import { createLog } from '../log.ts';
import { become, commandLine, hasTerminal } from '../self.ts';
import { chooseAgents } from './agents.ts';
import { answer, confirm } from './ask.ts';
import { Draft } from './draft.ts';
import { PlatformSetup } from './platform.ts';

/** `longthread setup`. It writes nothing until every question has its answer. */
export async function setup(config: string | undefined): Promise<void> {
  if (!hasTerminal()) {
    throw new SetupError(
      'The wizard needs a terminal. Without one, copy config.example.toml to config.toml and fill it in.',
    );
  }
  const options = loadOptions(config);
  const draft = await Draft.open(options);
  clack.intro(`Setting up longthread in ${draft.file}`);
  await chooseAgents(draft, options.env);
  await choosePlatforms(draft);

  const written = await draft.save();
  clack.log.success(written.length > 0 ? `Wrote ${written.join(' and ')}.` : 'Nothing changed.');
  // Names any mistake in the keys that were there before.
  await loadSettings(options);

  const message = 'Start longthread now? If it is running already, restart that one instead.';
  const startsNow = (await clack.confirm({ message })) === true;
  const [start, doctor] = ['start', 'doctor'].map((name) => commandLine(name, config));
  clack.outro(`\`${start}\` starts it, and \`${doctor}\` checks it.`);
  if (startsNow) become('start', '--config', draft.file);
}

async function choosePlatforms(draft: Draft): Promise<void> {
  const isOn = (name: string): boolean =>
    draft.get([name]) !== undefined &&
    optionalFlag.safeParse(draft.expand(draft.get([name, 'enabled']))).data !== false;
  const chosen = await answer(
    clack.multiselect<string>({
      message: 'Where should people reach it, besides the browser? Space ticks one.',
      options: GUIDES.map(({ name, label }) => ({ value: name, label })),
      initialValues: GUIDES.map(({ name }) => name).filter(isOn),
      required: false,
    }),
  );

  const log = await createLog(createMask([]), {});
  for (const platform of GUIDES) {
    const { name, label } = platform;
    if (!chosen.includes(name)) {
      // Its keys stay, for when it is ticked again.
      if (isOn(name)) draft.set([name, 'enabled'], false);
      continue;
    }
    if (draft.get([name]) && !isOn(name)) draft.set([name, 'enabled'], true);
    const guide = await platform.load();
    const keys = guide.tokens.map(({ key }) => draft.expand(draft.get([name, key])));
    const hasAccess = ['allowed_users', 'allowed_channels', 'allow_all_users'].some((key) =>
      [draft.get([name, key])].flat().some(Boolean),
    );
    const isSetUp = hasAccess && keys.every(Boolean);
    if (isSetUp && !(await confirm(`${label} is set up. Go through it again?`, false))) continue;
    clack.log.step(label);
    await new PlatformSetup(name, guide, draft, log).run();
  }
}
