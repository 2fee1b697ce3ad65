import { plain } from '../chat/post.ts';
import type { Command, Feature } from './command.ts';
import { signalling } from './signalling.ts';

/** "/reset the database" and "/approve if the tests pass" must not be taken at their first word. */
function bare(command: Command): Command {
  const advice = `/${command.name} takes no more words, so nothing was done. Send it alone, or leave out the slash to tell the agent.`;
  return {
    ...command,
    parse: (text) => ({ text }),
    run: async (call) => (call.input.text ? plain(advice) : command.run(call)),
  };
}

/** Stopping a turn, and answering what it asks. */
export const TURN: Feature = {
  commands: [
    {
      name: 'cancel',
      description:
        'Stop the running turn, or else all that the agent waits for. Waiting messages are kept.',
      ...signalling('prompter', { kind: 'cancel' }),
    },
    bare({
      name: 'reset',
      description: 'Stop, drop waits and waiting messages, and start a new session.',
      ...signalling('prompter', { kind: 'reset' }),
    }),
    bare({
      name: 'approve',
      description: 'Allow, once, what the agent is asking to do.',
      ...signalling('approver', { kind: 'decision', pick: 'allow' }),
    }),
    {
      name: 'deny',
      description: 'Refuse what the agent is asking to do.',
      ...signalling('approver', { kind: 'decision', pick: 'deny' }),
    },
  ],
  buttons: {
    stop: ([turnId = '']) => signalling('prompter', { kind: 'cancel', turnId }),
    answer: ([questionId = '', pick = '']) =>
      signalling('approver', { kind: 'decision', questionId, pick }),
    late: ([messageId = '', pick]) =>
      signalling('prompter', { kind: 'release', messageId, run: pick === 'run' }),
  },
};
