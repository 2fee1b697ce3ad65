import { buttonWords } from '../contracts/buttons.ts';
import { AUTH } from './auth.ts';
import type { Action, Command } from './command.ts';
import { EXPORT } from './export.ts';
import { REMINDERS } from './reminders.ts';
import { SESSION } from './session/index.ts';
import { TURN } from './turn.ts';

const FEATURES = [TURN, SESSION, REMINDERS, EXPORT, AUTH];

export const HELP: Command = {
  name: 'help',
  description: 'List these commands.',
  role: 'prompter',
  run: async () => ({
    blocks: [
      { kind: 'text', text: 'Mention me to start a thread, and reply there to go on.' },
      { kind: 'text', text: COMMANDS.map(usage).join('\n') },
      {
        kind: 'note',
        text: 'Each also works typed after a mention. Any other /word goes to the agent.',
      },
    ],
  }),
};

export const COMMANDS: readonly Command[] = [...FEATURES.flatMap(({ commands }) => commands), HELP];

export function findCommand(name: string): Command | undefined {
  return COMMANDS.find((command) => command.name === name.toLowerCase());
}

/** The command of ours that a message starts with. Any other `/word` is for the agent. */
export function typedCommand(text: string): { command: Command; rest: string } | undefined {
  const [, name = '', rest = ''] = /^\/(\S+)\s*(.*)/s.exec(text) ?? [];
  const command = findCommand(name);
  return command && { command, rest };
}

export function buttonAction(buttonId: string): Action | undefined {
  const [verb = '', ...words] = buttonWords(buttonId);
  const feature = FEATURES.find(({ buttons = {} }) => Object.hasOwn(buttons, verb));
  return feature?.buttons?.[verb]?.(words);
}

function usage({ name, options = [], description }: Command): string {
  const names = options.map((option) => (option.required ? option.name : `[${option.name}]`));
  return `/${[name, ...names].join(' ')}: ${description}`;
}
