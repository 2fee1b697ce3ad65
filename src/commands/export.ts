import type { Feature } from './command.ts';

export const EXPORT: Feature = { commands: [] };
