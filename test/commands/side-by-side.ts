import { test } from '@jest/globals';
import type { Promises } from '../contract/contract.ts';
import { PLATFORMS, type Bridge } from '../support/conversation.ts';

/** For tests that must go in turn, but spend their time waiting: each runs on all platforms at once. */
export function sideBySide(bridge: () => Bridge): Promises {
  return (title, conversation) => {
    const run = async () => {
      await Promise.all(bridge().rooms.map(conversation));
    };
    test(`${title} (${PLATFORMS.join(', ')})`, run, 120_000);
  };
}
