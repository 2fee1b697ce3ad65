import { defineSearchAttributeKey } from '@temporalio/common';

/** What Temporal's UI can filter threads by. */
export const SEARCH_ATTRIBUTES = {
  state: defineSearchAttributeKey('LongthreadState', 'KEYWORD'),
  agent: defineSearchAttributeKey('LongthreadAgent', 'KEYWORD'),
};
