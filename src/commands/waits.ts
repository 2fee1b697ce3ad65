import type { ChatFormat } from '../chat/chat.ts';
import { plain, type Block, type Button } from '../chat/post.ts';
import { buttonId } from '../contracts/buttons.ts';
import { LIMITS } from '../contracts/limits.ts';
import type { ListedWait } from '../contracts/waits.ts';
import type { Action, Feature } from './command.ts';
import { dueList } from './due-list.ts';
import { signal, signalling } from './signalling.ts';

const ENDINGS: Record<ListedWait['kind'], string> = {
  time: 'the agent wakes',
  event: 'an event, which times out',
  limit: 'a usage limit, tried again',
};

/** The buttons on the cards of what a thread waits for: a time, an event, a limit or an answer. */
export const WAITS: Feature = {
  commands: [],
  buttons: {
    unwait: ([waitId = '']) => signalling('prompter', { kind: 'unwait', waitId }),
    unpark: ([waitId = '', agent]) => unpark(waitId, agent),
    reply: ([questionId = '', pick = '']) => reply(questionId, pick),
  },
};

/** A thread's waits, each with its button. */
export function waitList(
  format: ChatFormat,
  waits: ListedWait[],
): { blocks: Block[]; buttons: Button[] } {
  const entries = waits.map(({ kind, until, note }, index) => ({
    name: `Wait ${index + 1}: ${ENDINGS[kind]}`,
    dueAt: until,
    text: note,
  }));
  const buttons = waits.map(({ id }, index) => ({
    id: buttonId('unwait', id),
    label: `Cancel wait ${index + 1}`,
  }));
  return { blocks: dueList(format, entries), buttons };
}

function unpark(waitId: string, agent: string | undefined): Action {
  return {
    role: 'prompter',
    async run(call) {
      // A card can outlast the settings that it was made from.
      if (agent !== undefined && !Object.hasOwn(call.settings.agents, agent)) {
        return plain(`${agent} is not set up here. /use lists the agents that are.`);
      }
      return signal(call, { kind: 'unpark', waitId, agent });
    },
  };
}

function reply(questionId: string, pick: string): Action {
  return {
    role: 'prompter',
    async run(call) {
      const text = call.input.value?.trim();
      if (text === '') return plain('That was not sent: the answer is empty.');
      if (text && text.length > LIMITS.answerCharacters) {
        return plain(
          `That was not sent: it is over ${LIMITS.answerCharacters} characters. Write it as a message instead.`,
        );
      }
      return signal(call, { kind: 'reply', questionId, pick, text });
    },
  };
}
