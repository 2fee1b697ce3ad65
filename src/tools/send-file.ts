import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import { z } from 'zod';
import type { Mask } from '../config/mask.ts';
import { Refusal, shown, type Tool } from './tool.ts';
import { readWorkFile, type Hidden } from './work-file.ts';

const CAPTION_CHARACTERS = 500;

const Input = z.object({
  path: z.string().describe('A file inside your working folder: absolute, or relative to it.'),
  caption: z
    .string()
    .optional()
    .describe(`Plain text to show with it, of at most ${CAPTION_CHARACTERS} characters.`),
});

export function sendFile({ hidden, mask }: { hidden: Hidden; mask: Mask }): Tool<typeof Input> {
  return {
    name: 'send_file',
    description:
      'Post a file in this chat thread: a screenshot, a patch, a log or a report. The people ' +
      'there cannot open paths on your machine, so use it whenever they should see a file, and ' +
      'in place of pasting a long text. The file must be inside your working folder.',
    input: Input,
    async run(input, desk) {
      const caption = input.caption?.trim()
        ? shown('caption', input.caption, CAPTION_CHARACTERS, mask)
        : undefined;
      const data = masked(await readWorkFile(input.path, desk, hidden), mask);
      const name = mask.text(basename(input.path));
      try {
        await desk.send({ name, data }, caption);
      } catch (error) {
        if (!Error.isError(error)) throw error;
        throw new Refusal(`The file was not posted. ${error.message}`, { cause: error });
      }
      return {
        text: `${name} is posted in the thread.`,
        facts: { path: input.path, bytes: data.length },
      };
    },
  };
}

/** A file with a zero byte is no text, as for git, and a change would break it. */
function masked(data: Buffer, mask: Mask): Buffer {
  if (data.includes(0)) return data;
  // Latin-1 gives every byte back, so a log with one stray byte is masked and otherwise unchanged.
  const encoding = isUtf8(data) ? 'utf8' : 'latin1';
  return Buffer.from(mask.text(data.toString(encoding)), encoding);
}
