import { plain } from '../../chat/post.ts';
import type { Command } from '../command.ts';
import { signal, signalling } from '../signalling.ts';

export const MUTE: Command = {
  name: 'mute',
  description: 'In this thread, answer only messages that mention me.',
  role: 'prompter',
  run: async (call) =>
    call.place.isDirect
      ? plain('Every message in a DM is for me, so a DM cannot be muted.')
      : signal(call, { kind: 'mute', on: true }),
};

export const UNMUTE: Command = {
  name: 'unmute',
  description: 'Undo /mute.',
  ...signalling('prompter', { kind: 'mute', on: false }),
};
