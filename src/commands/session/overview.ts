import type { ThreadRef } from '../../chat/places.ts';
import { plain, type Block, type Button } from '../../chat/post.ts';
import type { AgentSettings } from '../../config/agent.ts';
import { shellWord } from '../../config/shell-word.ts';
import { buttonId } from '../../contracts/buttons.ts';
import { threadWorkflowId } from '../../contracts/ids.ts';
import type { ThreadStatus } from '../../contracts/queries.ts';
import { costInWords, dollars, spendInWords, sum } from '../../contracts/usage.ts';
import type { Answer, Call, Command } from '../command.ts';
import { NO_THREAD } from '../signalling.ts';
import { waitList } from '../waits.ts';

export const OVERVIEW: Command = {
  name: 'session',
  description: 'Show this thread’s agent, model, queue, waits and usage, with Stop and Restart.',
  role: 'prompter',
  async run(call) {
    const { thread, threads, log } = call;
    try {
      const status = thread && (await threads.status(thread));
      if (!status) return plain(NO_THREAD);
      const live = status.turnId ? await threads.progress(thread, status.turnId) : {};
      const sessionId = live.sessionId ?? status.sessionId;
      const folder = live.folder ?? status.folder;
      const spent = live.spend && { cost: sum(status.cost, live.spend), lastSpend: live.spend };
      return overview(call, {
        ...status,
        ...spent,
        sessionId,
        folder,
        facts: { ...status.facts, ...live.facts },
      });
    } catch (error) {
      log.warn({ err: error }, 'No worker answered for a thread');
      return plain('No worker answered for this thread. Please try again in a moment.');
    }
  },
};

function overview(call: Call, status: ThreadStatus): Answer {
  const { state, facts, waiting, muted, allowAll } = status;
  const agent = call.settings.agents[status.agent];
  const rows = {
    State: [state, muted && 'muted', allowAll && 'all requests allowed'].filter(Boolean).join(', '),
    Agent: status.agent,
    Model: facts.model,
    Mode: facts.mode,
    Project: status.project?.name,
    Folder: status.folder ?? (status.project ? undefined : agent?.working_dir),
    'Waiting messages': `${waiting}`,
    Usage: usage(status),
    'Tokens in all': status.cost?.tokens?.toLocaleString('en'),
    'Latest turn': status.lastSpend && spendInWords(status.lastSpend),
    Budget: status.budget && dollars(status.budget),
  };
  const lines = Object.entries(rows).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  const waits = waitList(call.chat.format, status.waits);
  return {
    blocks: [
      { kind: 'text', text: lines.join('\n') },
      ...waits.blocks,
      ...inTerminal(status, agent),
      ...inTemporal(call, status.thread),
    ],
    buttons: [...buttons(status), ...waits.buttons],
  };
}

/** The context that is in use, and the thread's cost. */
function usage({ facts, cost: spend }: ThreadStatus): string {
  const { used, size, cost: own } = facts.usage ?? {};
  const tokens = [used, size].flatMap((count) => count?.toLocaleString('en') ?? []);
  // Another currency is in no sum, so it is shown as the agent names it.
  const foreign = own && own.currency !== 'USD' && `${own.amount.toFixed(2)} ${own.currency}`;
  const parts = [used && `${tokens.join(' of ')} tokens`, foreign || (spend && costInWords(spend))];
  return parts.filter(Boolean).join(', ');
}

function inTerminal(
  { sessionId, host, folder }: ThreadStatus,
  agent: AgentSettings | undefined,
): Block[] {
  if (!sessionId) return [];
  if (!agent?.preset?.resume)
    return [
      { kind: 'note', text: 'The agent’s session id:' },
      { kind: 'code', text: sessionId },
    ];
  const resume = agent.preset.resume.replace('{id}', () => shellWord(sessionId));
  return [
    {
      kind: 'note',
      text: `To continue in a terminal on ${host ?? 'its host'}, press Restart and run:`,
    },
    { kind: 'code', text: `cd ${shellWord(folder ?? agent.working_dir)} && ${resume}` },
  ];
}

/** The embedded server's UI is on loopback, where a reader's click would not find it. */
function inTemporal({ settings, temporal, temporalUi }: Call, thread: ThreadRef): Block[] {
  const id = threadWorkflowId(temporal.bot, thread);
  const path = ['namespaces', temporal.client.options.namespace, 'workflows', id];
  const base = settings.temporal.ui_url?.replace(/\/?$/, '/');
  if (base) {
    const { href } = new URL(path.map(encodeURIComponent).join('/'), base);
    return [{ kind: 'markdown', text: `[Open in Temporal](${href})` }];
  }
  const text = `Its workflow in Temporal${temporalUi ? ', and the UI’s address on the bot’s machine' : ''}:`;
  return [
    { kind: 'note', text },
    { kind: 'code', text: [id, temporalUi].filter(Boolean).join('\n') },
  ];
}

function buttons({ turnId, waiting }: ThreadStatus): Button[] {
  if (!turnId) return [{ id: buttonId('restart'), label: 'Restart' }];
  return [
    ...(waiting > 0 ? [{ id: buttonId('now'), label: 'Send now', style: 'primary' } as const] : []),
    { id: buttonId('stop', turnId), label: 'Stop' },
    { id: buttonId('restart', turnId), label: 'Restart' },
  ];
}
