import { pino } from 'pino';
import { discordFormat, renderPost } from '../../src/gateways/discord/render.ts';
import { contentOf, format as slackFormat } from '../../src/gateways/slack/blocks.ts';
import { Reply } from '../../src/reply/reply.ts';
import { MemoryChat, THREAD } from '../../test/support/memory-chat.ts';
import type { Platform } from '../lane.ts';
import type { Run } from '../run.ts';
import { printTable, ratio } from '../tables.ts';

const CHUNK = 20;
/** About as often as a rate limit lets a fast agent's reply be sent. */
const CHUNKS_PER_WRITE = 25;
const SIZES = { '10 KB': 10_000, '100 KB': 100_000, '1 MB': 1_000_000 };

const FORMATS = {
  discord: { format: discordFormat, render: renderPost },
  slack: { format: slackFormat, render: contentOf },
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

async function cpuMs(platform: Platform, text: string): Promise<number> {
  const { format, render } = FORMATS[platform];
  const chat = new MemoryChat(format);
  chat.before = ({ post }) => post && JSON.stringify(render(post));
  const before = process.cpuUsage();
  const reply = new Reply({
    chat,
    thread: THREAD,
    key: 'turn',
    ready: undefined,
    stopButton: { id: 'stop', label: 'Stop' },
    tables: 'code',
    toolDisplay: 'compact',
    journal: { past: [], append: (entry) => void JSON.stringify(entry) },
    log: pino(process.stderr),
  });
  for (let at = 0; at < text.length; at += CHUNK) {
    reply.add({ kind: 'text', text: text.slice(at, at + CHUNK) });
    if (at % (CHUNK * CHUNKS_PER_WRITE) === 0) await reply.flush();
  }
  await reply.finish({ kind: 'finished' });
  reply.lost.throwIfAborted();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export async function replySize(run: Run): Promise<void> {
  const rows = [];
  for (const platform of run.platforms) {
    for (const [name, { start = '', piece }] of Object.entries(TEXTS)) {
      let text = start;
      for (let n = 0; text.length < SIZES['1 MB']; n++) text += piece(n);
      await cpuMs(platform, text.slice(0, 50_000)); // Warms up the compiler.
      const times = await Array.fromAsync(Object.values(SIZES), (size) =>
        cpuMs(platform, text.slice(0, size)),
      );
      rows.push([platform, name, ...times, ratio(times[2]!, times[1]!)]);
    }
  }
  printTable(
    'CPU for one reply (ms)',
    `A reply takes chunks of ${CHUNK} characters, and is drawn as the platform's post or edit after every ${CHUNKS_PER_WRITE}. Nothing goes to the network or the disk. In proportion is 10x.`,
    ['Platform', 'Text', ...Object.keys(SIZES), '1 MB to 100 KB'],
    rows,
  );
}
