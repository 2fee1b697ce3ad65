import { expect, test } from '@jest/globals';
import type { Answer } from '../../src/commands/command.ts';
import { EXPORT } from '../../src/commands/export.ts';

test('an export over the upload limit keeps the newest messages, and says that it was cut', async () => {
  const uploadBytes = 20_000;
  async function* history() {
    for (let n = 500; n > 0; n--) {
      const author = { id: '1', displayName: 'Alice' };
      yield { id: String(n), at: n, author, text: `${n} ${'語'.repeat(100)}`, files: [] };
    }
  }
  const { promise, resolve } = Promise.withResolvers<Answer>();
  await EXPORT.commands[0].run({
    thread: { platform: 'discord', id: '1', rootId: '1' },
    input: { all: 'true' },
    chat: { history, format: { uploadBytes } },
    temporal: { closing: new AbortController().signal },
    mask: { text: String },
    followUp: resolve,
  } as any);

  const { blocks, file } = await promise;
  const cut = 'left out, to fit the upload limit';
  expect(blocks).toMatchObject([{ text: expect.stringContaining(cut) }]);
  expect(file!.data.length).toBeLessThanOrEqual(uploadBytes);
  expect(file!.data.length).toBeGreaterThan(0.9 * uploadBytes);
  expect(Buffer.from(file!.data).toString()).toMatch(new RegExp(`${cut}.*  500 語+\n$`, 's'));
});
