import { crc32 } from 'node:zlib';
import type { AgentSettings } from './agent.ts';

const OTHERS = [0xe5484d, 0x5b6ee1, 0x46a758, 0xe93d82, 0x0d9488, 0xa18072];

/** An agent's colour, as 0xRRGGBB. It is the same on every host and after every restart. */
export function colourOf({ name, preset }: Pick<AgentSettings, 'name' | 'preset'>): number {
  return preset?.colour ?? OTHERS[crc32(name) % OTHERS.length] ?? 0;
}
