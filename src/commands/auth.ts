import type { Feature } from './command.ts';

export const AUTH: Feature = { commands: [] };
