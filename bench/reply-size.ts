// Prints the CPU time that laying out a reply takes, by size. It should grow in proportion.
import type { ChatFormat } from '../src/chat/chat.ts';
import { Layout } from '../src/reply/layout.ts';

const CHUNK = 20;
/** About as often as a rate limit lets a fast agent's reply be sent. */
const CHUNKS_PER_WRITE = 25;
const SIZES = { '10 KB': 10_000, '100 KB': 100_000, '1 MB': 1_000_000 };

const format: ChatFormat = {
  capacity: 2000,
  maxBlocks: 50,
  drawsTables: false,
  measure: (block) => (block.kind === 'step' ? block.title : block.text).length + 3,
};

const TEXTS: Record<string, { start?: string; piece: (n: number) => string }> = {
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
  return Math.round((user + system) / 1000);
}

const rows = Object.entries(TEXTS).map(([name, { start = '', piece }]) => {
  let text = start;
  for (let n = 0; text.length < SIZES['1 MB']; n++) text += piece(n);
  cpuMs(text.slice(0, 50_000)); // Warms up the compiler.
  const times = Object.entries(SIZES).map(([label, size]) => [label, cpuMs(text.slice(0, size))]);
  return [name, Object.fromEntries(times)];
});
console.log(`CPU milliseconds for one reply, in chunks of ${CHUNK} characters`);
console.table(Object.fromEntries(rows));
