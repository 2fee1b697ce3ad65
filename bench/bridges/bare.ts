// A bridge with no Temporal and nothing stored, in the variants below.
import { setTimeout as sleep } from 'node:timers/promises';
import { startAgent, type AgentClient } from './agent-client.ts';
import { readSetup } from './setup.ts';

export interface BareThread {
  id: string;
  /** Resolves to a function that edits the message. */
  post(text: string, button?: string): Promise<(text: string, button?: string) => Promise<unknown>>;
}

export interface BareEvents {
  onPrompt(thread: BareThread, text: string): void;
  onClick(thread: string, button: string): void;
}

interface Variant {
  /** Whether each thread starts an agent of its own, and whether that outlives the turn. */
  agent: 'warm' | 'per-thread' | 'per-turn';
  /** Posts a placeholder, and shows text only on a timer of this length. */
  timerMs?: number;
}

const VARIANTS: Record<string, Variant> = {
  floor: { agent: 'warm' },
  baseline: { agent: 'per-thread', timerMs: 1500 },
  'on-demand': { agent: 'per-turn' },
};

const setup = readSetup();
const variant = VARIANTS[setup.variant]!;
// It starts while the platform connects, and nothing waits for it until a prompt comes.
const warm = variant.agent === 'warm' ? startAgent(setup.agent) : undefined;
// Only one platform's library is loaded, as in a real bridge for it.
const platform = await (setup.platform === 'slack'
  ? import('./bare-slack.ts')
  : import('./bare-discord.ts'));
const agents = new Map<string, AgentClient>();
const questions = new Map<string, () => void>();

async function runTurn(thread: BareThread, prompt: string): Promise<void> {
  let text = '';
  const firstText = Promise.withResolvers<void>();
  const ended = (async () => {
    const agent = agents.get(thread.id) ?? (await (warm ?? startAgent(setup.agent)));
    agents.set(thread.id, agent);
    await agent.prompt(thread.id, prompt, {
      onText(more) {
        text += more;
        firstText.resolve();
      },
      async ask() {
        const allowed = new Promise<void>((resolve) => questions.set(thread.id, resolve));
        await Promise.all([thread.post('May I?', 'Allow once'), allowed]);
      },
    });
    if (variant.agent === 'per-turn') agent.close();
    return true;
  })();

  if (!variant.timerMs) await Promise.race([firstText.promise, ended]);
  const pause = () => Promise.race([sleep(variant.timerMs ?? platform.EDIT_EVERY_MS), ended]);
  let shown = text;
  let due = pause();
  const edit = await thread.post(shown || '...', 'Stop');
  while (!(await due)) {
    due = pause();
    if (text !== shown) await edit((shown = text), 'Stop');
  }
  await edit(text || '...');
}

process.on('SIGTERM', () => process.exit(0));
await platform.connect(setup, {
  onPrompt: (thread, text) => void runTurn(thread, text).catch(console.error),
  onClick(thread, button) {
    if (button === 'Stop') void agents.get(thread)?.cancel(thread);
    else questions.get(thread)?.();
  },
});
console.log('Ready.');
