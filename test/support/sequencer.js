import Sequencer from '@jest/test-sequencer';

/** These take long for their size. */
const SMALL_AND_SLOW = /\/test\/(contract\/|chaos\/short|deploy\/git-install)/;

/** On a fresh clone jest starts the largest files first. A slow one must not run last, alone. */
export default class SlowFirst extends Sequencer {
  async sort(tests) {
    const rank = ({ path, duration }) =>
      Number(duration === undefined && SMALL_AND_SLOW.test(path));
    return (await super.sort(tests)).toSorted((a, b) => rank(b) - rank(a));
  }
}
