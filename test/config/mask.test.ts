import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { createMask } from '../../src/config/mask.ts';

const UUID = '0b0e7d1c-5f0a-4c57-9d0e-3a1f6c2b7e44';
const BODY = 'a1B2c3D4e5'.repeat(4);
// Put together here, so that secret scanners do not take this file for a leak.
const TOKENS = [
  ...['xoxb-1-', 'xapp-1-', 'sk-', 'sk-ant-api03-', 'ghp_', 'github_pat_1'].map((p) => p + BODY),
  `${btoa('123456789012345678')}.GaBcDe.${BODY}`,
];
const mask = createMask([UUID, 'p@ss(word)+$1']);

test.each([UUID, 'p@ss(word)+$1', ...TOKENS])('%s is masked', (secret) => {
  expect(mask.text(`KEY="${secret}" ${secret}`)).toBe('KEY="[masked]" [masked]');
  expect(mask.text(JSON.stringify(`a\n${secret}`))).toBe('"a\\n[masked]"');
});

test('a bearer token in a command line is masked', () => {
  expect(mask.text(`curl -H "Authorization: Bearer eyJ.${BODY}=" x`)).toBe(
    'curl -H "Authorization: Bearer [masked]" x',
  );
});

test.each([
  'Authorization: `Bearer ${token}`',
  'Bearer YOUR_ACCESS_TOKEN',
  'Bearer authentication is simple',
  'task-runner-configuration-file',
  'disk-usage-report-for-the-year-2026',
  'class="sk-folding-cube-spinner-large"',
  'It starts with xoxb- or xapp-, as in xoxb-your-token.',
  'commit 157211e0b0e7d1c5f0a4c579d0e3a1f6c2b7e440',
])('%j is left alone', (text) => {
  expect(mask.text(text)).toBe(text);
});

test('a stream holds back only what could begin a secret', () => {
  const stream = mask.stream();
  const chunks = ['Hello', ', looking', ' at 0b0e', '!', ` ${UUID.slice(0, 9)}`, UUID.slice(9)];
  expect(chunks.map((chunk) => stream.push(chunk))).toEqual([
    'Hello',
    ', looking',
    ' at ',
    '0b0e!',
    ' ',
    '[masked]',
  ]);
  expect(stream.flush()).toBe('');
});

test('what a stream holds back stays bounded on an endless token', () => {
  const stream = mask.stream();
  stream.push('Bearer ');
  for (let count = 0; count < 1000; count++) stream.push(BODY);
  expect(stream.flush().length).toBeLessThan(300);
});

test('a secret as long as a private key is masked', () => {
  const key = `${BODY}\n`.repeat(200);
  const stream = createMask([key]).stream();
  expect(stream.push(key.slice(0, 5000)) + stream.push(key.slice(5000))).toBe('[masked]');
});

test('however a text is cut into chunks, the stream gives the masked whole', async () => {
  const secret = fc.string({ unit: fc.constantFrom('a', 'b', '-'), minLength: 1, maxLength: 5 });
  const piece = fc.oneof(
    fc.constantFrom(...TOKENS, BODY, BODY.repeat(7), 'x'.repeat(19), 'Bearer ', 'sk-', 'xoxb-'),
    fc.constantFrom(' ', ' ', '.', '-', '_', '\\n', '1', '😀'),
    secret,
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
  await fc.assert(
    fc.property(
      fc.array(secret, { maxLength: 3 }),
      fc.array(piece),
      sizes,
      (secrets, pieces, cuts) => {
        const text = pieces.join('');
        const both = createMask(secrets);
        const stream = both.stream();
        let shown = '';
        for (let at = 0, turn = 0; at < text.length; turn++) {
          shown += stream.push(text.slice(at, (at += cuts[turn % cuts.length])));
        }
        expect(shown + stream.flush()).toBe(both.text(text));
      },
    ),
    { seed: 1, numRuns: 3000 },
  );
});
