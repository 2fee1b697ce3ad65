import type { Feature } from '../command.ts';

export const SESSION: Feature = { commands: [] };
