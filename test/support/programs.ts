import { describe, test } from '@jest/globals';
import { findProgram } from '../../src/config/find-program.ts';

/** What a group of tests needs: a program's name or path, or a condition with its description. */
type Need = string | { met: boolean; what: string };

/**
 * Like `describe`, for tests that need more than Node. Where something is missing they are skipped
 * with the reason, except in CI, where that is a failure.
 */
export function describeNeeding(needs: Need[], title: string, tests: () => void): void {
  const missing = needs
    .map((need) =>
      typeof need === 'string' ? { met: !!findProgram(need, process.env), what: need } : need,
    )
    .filter(({ met }) => !met)
    .map(({ what }) => what);
  if (missing.length === 0) return describe(title, tests);

  const reason = `${title}: needs ${missing.join(' and ')}`;
  if (process.env.CI) {
    return test(title, () => {
      throw new Error(reason);
    });
  }
  // Jest prints the titles of skipped tests only when it is verbose.
  process.stderr.write(`Skipped ${reason}\n`);
  describe.skip(reason, tests);
}
