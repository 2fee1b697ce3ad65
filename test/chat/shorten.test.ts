import { expect, test } from '@jest/globals';
import { titleFrom } from '../../src/chat/shorten.ts';

test('a title is one short line, never empty, and never cut inside a character', () => {
  expect(titleFrom('  fix\nthe   build ')).toBe('fix the build');
  expect(titleFrom(' \n')).toBe('New conversation');
  expect(titleFrom(`${'a'.repeat(55)}👨‍👩‍👧 more`)).toBe(`${'a'.repeat(55)}…`);
});
