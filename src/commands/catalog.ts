import { buttonWords } from '../contracts/buttons.ts';
import { AUTH } from './auth.ts';
import type { Action, Command } from './command.ts';
import { EXPORT } from './export.ts';
import { PROJECTS } from './project/index.ts';
import { REMINDERS } from './reminders.ts';
import { SESSION } from './session/index.ts';
import { synopsis } from './synopsis.ts';
import { TURN } from './turn.ts';
import { COST } from './usage.ts';
import { WAITS } from './waits.ts';
import { WORKSPACE } from './workspace.ts';

const FEATURES = [TURN, WAITS, SESSION, REMINDERS, EXPORT, AUTH, PROJECTS, WORKSPACE, COST];

export const HELP: Command = {
  name: 'help',
  description: 'List these commands.',
  role: 'prompter',
  run: async () => ({
    blocks: [
      { kind: 'text', text: 'Mention me to start a thread, and reply there to go on.' },
      { kind: 'text', text: COMMANDS.map(synopsis).join('\n') },
      {
        kind: 'note',
        text: 'Each also works typed after a mention. Any other /word goes to the agent.',
      },
    ],
  }),
};

export const COMMANDS: readonly Command[] = [...FEATURES.flatMap(({ commands }) => commands), HELP];

/** The command of ours that a message starts with. Any other `/word` is for the agent. */
export function typedCommand(text: string): { command: Command; rest: string } | undefined {
  const [, name = '', rest = ''] = /^\/(\S+)\s*(.*)/s.exec(text) ?? [];
  const command = named(COMMANDS, name);
  const [, word = '', further = ''] = /^(\S+)\s*(.*)/s.exec(rest) ?? [];
  const sub = named(command?.subcommands ?? [], word);
  if (sub) return { command: { ...sub, name: `${command?.name} ${sub.name}` }, rest: further };
  return command && { command, rest };
}

export function buttonAction(buttonId: string): Action | undefined {
  const [verb = '', ...words] = buttonWords(buttonId);
  const feature = FEATURES.find(({ buttons = {} }) => Object.hasOwn(buttons, verb));
  return feature?.buttons?.[verb]?.(words);
}

function named(commands: readonly Command[], name: string): Command | undefined {
  return commands.find((command) => command.name === name.toLowerCase());
}
