import type { Ending } from './updates.ts';

export const WORKING = 'Working…';
export const TOO_LONG =
  'This reply is too long, so the rest is left out. Ask the agent to write it to a file.';
export const NOT_SHOWN = 'The chat refused this part of the reply. Ask the agent to say it again.';
export const REST_NOT_SHOWN = '… (The chat refused the rest of this part.)';

/** What a reply says of how it ended, unless its answer speaks for itself. */
export function endingNotice(ending: Ending, hasAnswer: boolean): string | undefined {
  switch (ending.kind) {
    case 'finished':
      return hasAnswer ? undefined : 'The agent gave no answer. Send a message to try again.';
    case 'refused':
      return 'The agent refused to go on. Try asking in another way.';
    case 'token-limit':
      return 'The agent reached its token limit. Say "continue" to go on.';
    case 'request-limit':
      return 'The agent reached its limit of requests for one turn. Say "continue" to go on.';
    case 'stopped':
      return `Stopped by ${ending.by}.`;
    case 'limited':
      return `The agent reached a usage limit. ${ending.reason}`.trim();
    case 'failed':
      return ending.reason.trim() || 'The turn failed. Send a message to try again.';
  }
}

/** The words beside the mention that tells someone that their turn is over. */
export function pingNotice(ending: Ending, hasAnswer: boolean): string {
  return ending.kind === 'finished' && hasAnswer ? 'Done.' : 'This turn has ended. See above.';
}
