import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { describeNeeding } from '../support/programs.ts';
import { ROOT } from './chart.ts';

describeNeeding(['actionlint'], 'the GitHub workflows', () => {
  test('pass actionlint', async () => {
    const { all, exitCode } = await execa('actionlint', { cwd: ROOT, all: true, reject: false });
    expect({ all, exitCode }).toEqual({ all: '', exitCode: 0 });
  });
});
