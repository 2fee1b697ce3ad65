export default {
  roots: ['<rootDir>/test'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          parser: { syntax: 'typescript' },
          target: 'esnext',
          experimental: { keepImportAttributes: true },
        },
      },
    ],
  },
  testTimeout: 60_000,
  // On 2 cores too: most files spend about a third of their time waiting for a timer or a limit.
  maxWorkers: 3,
  testSequencer: '<rootDir>/test/support/sequencer.js',
  // With a limit, jest always uses worker processes, and it ends those itself. So Temporal's native
  // runtime, left running by a test that failed, cannot hold up the exit.
  workerIdleMemoryLimit: '1GB',
};
