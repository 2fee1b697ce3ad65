import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';

const WORD_MS = 20;
const TOOL_MS = 500;
const PLAN = ['Find the failing test', 'Fix the bug', 'Run the tests'];
const COMMAND = 'npm test';

const GREETING =
  '**I am a scripted demo agent.** No model is behind me, and I touch no file. Whatever you ' +
  'write, I act out the same small job. All else that you see is the real longthread.\n\n';
const DIAGNOSIS = `The total leaves out the last item, because the loop stops one short:

\`\`\`diff
- for (let i = 0; i < items.length - 1; i++) total += items[i].price;
+ for (const item of items) total += item.price;
\`\`\`

`;
const FAREWELL =
  '\n\nThat is the tour. Send another message and press Stop, or restart while I write, or type `/` ' +
  'for the commands. Then start longthread without the demo, to talk to your own agent.';

interface Stage {
  client: acp.AgentContext;
  sessionId: string;
  signal: AbortSignal;
  /** What the reader types to start the demo again. */
  restartLine: string;
}

/** Streams text, keeps a plan, runs tools and asks for approval. After a restart it goes on. */
export async function playTour(prompt: string, stage: Stage): Promise<void> {
  const note = /<interrupted>.*/s.exec(prompt)?.[0];
  if (note) {
    await say(stage, '\n\nI am a new process, and longthread has told me where I was. ');
  } else {
    await say(stage, GREETING);
    await plan(stage, 0);
    await act(stage, { kind: 'search', title: 'Search for "total"' });
    await act(stage, { kind: 'read', title: 'Read src/cart.js' });
    await plan(stage, 1);
    await say(stage, DIAGNOSIS);
    await act(stage, { kind: 'edit', title: 'Edit src/cart.js' });
    await plan(stage, 2);
    await say(
      stage,
      'Running a command needs your approval. **Before you answer, try a restart:** press Ctrl-C ' +
        `in the terminal, and run \`${stage.restartLine}\` again. The question will still be here.`,
    );
  }

  if (!note?.includes('It was denied.') && (await runTests(stage))) {
    await plan(stage, PLAN.length);
    await say(stage, `\n\nIn this script, the tests now pass.${FAREWELL}`);
  } else {
    await say(stage, `\n\nYou said no, so the tests were not run.${FAREWELL}`);
  }
}

async function runTests(stage: Stage): Promise<boolean> {
  const { client, sessionId } = stage;
  const toolCallId = randomUUID();
  const toolCall = {
    toolCallId,
    kind: 'execute',
    title: COMMAND,
    rawInput: { command: COMMAND },
  } as const;
  await send(stage, { sessionUpdate: 'tool_call', ...toolCall, status: 'pending' });
  const request: acp.RequestPermissionRequest = {
    sessionId,
    toolCall,
    options: [
      { optionId: 'yes', name: 'Allow', kind: 'allow_once' },
      { optionId: 'no', name: 'Deny', kind: 'reject_once' },
    ],
  };
  const { outcome } = await client.request('session/request_permission', request);
  const isAllowed = outcome.outcome === 'selected' && outcome.optionId === 'yes';
  const status = isAllowed ? 'completed' : 'failed';
  await send(stage, { sessionUpdate: 'tool_call_update', toolCallId, status }, TOOL_MS);
  return isAllowed;
}

async function say(stage: Stage, words: string): Promise<void> {
  for (const text of words.split(/(?<= )/)) {
    const content = { type: 'text', text } as const;
    await send(stage, { sessionUpdate: 'agent_message_chunk', content }, WORD_MS);
  }
}

async function act(stage: Stage, tool: { kind: acp.ToolKind; title: string }): Promise<void> {
  const toolCallId = randomUUID();
  await send(stage, { sessionUpdate: 'tool_call', toolCallId, ...tool, status: 'in_progress' });
  await send(
    stage,
    { sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' },
    TOOL_MS,
  );
}

function plan(stage: Stage, done: number): Promise<void> {
  const entries = PLAN.map<acp.PlanEntry>((content, index) => ({
    content,
    priority: 'medium',
    status: index < done ? 'completed' : index === done ? 'in_progress' : 'pending',
  }));
  return send(stage, { sessionUpdate: 'plan', entries });
}

async function send(stage: Stage, update: acp.SessionUpdate, afterMs = 0): Promise<void> {
  await sleep(afterMs, undefined, { signal: stage.signal });
  await stage.client.notify('session/update', { sessionId: stage.sessionId, update });
}
