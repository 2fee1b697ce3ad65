import { parseButtonId } from '../contracts/buttons.ts';
import { signalling, type Action, type Command } from './command.ts';

export const COMMANDS: readonly Command[] = [
  {
    name: 'cancel',
    description: 'Stop the running turn. Waiting messages are kept.',
    ...signalling('prompter', { kind: 'cancel' }),
  },
  {
    name: 'reset',
    description: 'Stop, drop waiting messages and start a new session.',
    ...signalling('prompter', { kind: 'reset' }),
  },
  {
    name: 'approve',
    description: 'Allow, once, what the agent is asking to do.',
    ...signalling('approver', { kind: 'decision', pick: 'allow' }),
  },
  {
    name: 'deny',
    description: 'Refuse what the agent is asking to do.',
    ...signalling('approver', { kind: 'decision', pick: 'deny' }),
  },
];

export function findCommand(name: string): Command | undefined {
  return COMMANDS.find((command) => command.name === name.toLowerCase());
}

/** The command of ours that a message starts with. Any other `/word` is for the agent. */
export function typedCommand(text: string): Command | undefined {
  const name = /^\/(\S+)/.exec(text)?.[1];
  return name === undefined ? undefined : findCommand(name);
}

export function buttonAction(buttonId: string): Action | undefined {
  const button = parseButtonId(buttonId);
  switch (button?.[0]) {
    case 'stop':
      return signalling('prompter', { kind: 'cancel', turnId: button[1] });
    case 'answer':
      return signalling('approver', { kind: 'decision', questionId: button[1], pick: button[2] });
    case 'late':
      return signalling('prompter', {
        kind: 'release',
        messageId: button[1],
        run: button[2] === 'run',
      });
    default:
      return undefined;
  }
}
