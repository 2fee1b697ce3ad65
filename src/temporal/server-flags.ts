import { SEARCH_ATTRIBUTES } from '../contracts/search-attributes.ts';

const DYNAMIC_CONFIG = {
  // The defaults suit a cluster. On one machine they add about 65 ms to every turn.
  'history.transferProcessorMaxPollRPS': 1000,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'system.enableActivityEagerExecution': true,
  // Or the server reports its version to its makers once a day.
  'frontend.enableServerVersionCheck': false,
};

/** How we run `temporal server start-dev`: https://docs.temporal.io/cli/server#start-dev */
export const SERVER_FLAGS = [
  ...Object.entries(DYNAMIC_CONFIG).flatMap(([key, value]) => [
    '--dynamic-config-value',
    `${key}=${value}`,
  ]),
  ...Object.values(SEARCH_ATTRIBUTES).flatMap(({ name }) => [
    '--search-attribute',
    `${name}=Keyword`,
  ]),
  '--sqlite-pragma',
  'journal_mode=WAL',
];
