import type { ChatFormat } from '../../src/chat/chat.ts';
import { Layout } from '../../src/reply/layout.ts';
import { printTable, ratio } from '../tables.ts';

const CHUNK = 20;
/** About as often as a rate limit lets a fast agent's reply be sent. */
const CHUNKS_PER_WRITE = 25;
const SIZES = { '10 KB': 10_000, '100 KB': 100_000, '1 MB': 1_000_000 };

const format: ChatFormat = {
  capacity: 2000,
  maxBlocks: 50,
  drawsTables: false,
  uploadBytes: 0,
  measure: (block) => (block.kind === 'step' ? block.title : block.text).length + 3,
};

const TEXTS: Record<string, { start?: string; piece: (n: number) => string }> = {
  prose: {
    piece: (n) =>
      `Step ${n}: the **parser** reads \`input\` once, and keeps no state between calls. `.repeat(
        4,
      ) + '\n\n',
  },
  mixed: {
    piece: (n) =>
      `## Step ${n}\n\nThe **parser** reads \`input\` once. It keeps no state between calls.\n\n` +
      `- first\n- second\n\n\`\`\`ts\nconst x = ${n};\n\`\`\`\n\n| a | b |\n|---|---|\n| ${n} | 值 |\n\n`,
  },
  'one fence': { start: '```py\n', piece: (n) => `print("line", ${n})\n` },
  'no spaces': { piece: () => '字👨‍👩‍👧x' },
  'one table': { start: '| id | name |\n|---|---|\n', piece: (n) => `| ${n} | 名前 row ${n} |\n` },
};

function cpuMs(text: string): number {
  const before = process.cpuUsage();
  const layout = new Layout(format, { tables: 'code', toolDisplay: 'compact' });
  const render = (): void => layout.takeChanged().forEach((index) => layout.blocks(index));
  for (let at = 0; at < text.length; at += CHUNK) {
    layout.add({ kind: 'text', text: text.slice(at, at + CHUNK) });
    if (at % (CHUNK * CHUNKS_PER_WRITE) === 0) render();
  }
  layout.end({ kind: 'finished' });
  render();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export function replySize(): void {
  const rows = Object.entries(TEXTS).map(([name, { start = '', piece }]) => {
    let text = start;
    for (let n = 0; text.length < SIZES['1 MB']; n++) text += piece(n);
    cpuMs(text.slice(0, 50_000)); // Warms up the compiler.
    const times = Object.values(SIZES).map((size) => cpuMs(text.slice(0, size)));
    return [name, ...times, ratio(times[2]!, times[1]!)];
  });
  printTable(
    'CPU for one reply (ms)',
    `Laying it out for Discord, in chunks of ${CHUNK} characters, without sending it. In proportion is 10x.`,
    ['Text', ...Object.keys(SIZES), '1 MB to 100 KB'],
    rows,
  );
}
