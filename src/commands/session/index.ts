import type { Feature } from '../command.ts';
import { signalling } from '../signalling.ts';
import { LISTS } from './lists.ts';
import { MUTE, UNMUTE } from './mute.ts';
import { NOW } from './now.ts';
import { OVERVIEW } from './overview.ts';
import { USE } from './use.ts';

/** Seeing and changing how a thread's agent works. */
export const SESSION: Feature = {
  commands: [NOW, OVERVIEW, ...LISTS.commands, USE, MUTE, UNMUTE],
  buttons: {
    ...LISTS.buttons,
    use: () => USE,
    now: () => NOW,
    restart: ([turnId]) => signalling('prompter', { kind: 'restart', turnId }),
  },
};
