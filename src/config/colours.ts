import { crc32 } from 'node:zlib';
import type { AgentSettings } from './agent.ts';

const BY_LABEL: Record<string, number> = {
  Kiro: 0x9046ff,
  'Claude Code': 0xd97757,
  Codex: 0x10a37f,
  Gemini: 0x4285f4,
  OpenCode: 0xe0a526,
  Copilot: 0xc04fc9,
  Cursor: 0x7d8aa0,
  Antigravity: 0x19b5c9,
};

const OTHERS = [0xe5484d, 0x5b6ee1, 0x46a758, 0xe93d82, 0x0d9488, 0xa18072];

/** An agent's colour, as 0xRRGGBB. It is the same on every host and after every restart. */
export function colourOf({ name, preset }: Pick<AgentSettings, 'name' | 'preset'>): number {
  return BY_LABEL[preset?.label ?? ''] ?? OTHERS[crc32(name) % OTHERS.length] ?? 0;
}
