import type { Feature } from './command.ts';

export const REMINDERS: Feature = { commands: [] };
