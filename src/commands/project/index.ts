import { plain } from '../../chat/post.ts';
import type { Command, Feature } from '../command.ts';
import { synopsis } from '../synopsis.ts';
import { CLOSE } from './close.ts';
import { INSTALL } from './install.ts';
import { LIST } from './list.ts';
import { OPEN } from './open.ts';
import { SET } from './set.ts';

const PROJECT: Command = {
  name: 'project',
  description: 'Give a channel a folder to work in.',
  subcommands: [OPEN, LIST, SET, CLOSE],
  role: 'prompter',
  run: async () => plain(synopsis(PROJECT)),
};

/** The hub, and the projects that channels stand for. */
export const PROJECTS: Feature = { commands: [INSTALL, PROJECT] };
