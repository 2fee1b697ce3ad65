// Cursor blocks on two requests of its own. Both are put to people as permission requests.
// https://cursor.com/docs/cli/acp#cursor-extension-methods
import type { PermissionOption, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Ask } from './permissions.ts';

export const CursorPlan = z.object({ name: z.string().nullish(), plan: z.string() });

export const CursorQuestions = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      prompt: z.string(),
      options: z.array(z.object({ id: z.string(), label: z.string() })),
    }),
  ),
});

interface Verdict {
  outcome: { outcome: string; answers?: { questionId: string; selectedOptionIds: string[] }[] };
}

export async function reviewPlan(
  { name, plan }: z.infer<typeof CursorPlan>,
  ask: Ask,
  signal: AbortSignal,
): Promise<Verdict> {
  const toolCall: ToolCallUpdate = {
    toolCallId: 'cursor/create_plan',
    title: name ? `Follow the plan: ${name}` : 'Follow this plan',
    content: [{ type: 'content', content: { type: 'text', text: plan } }],
  };
  const options: PermissionOption[] = [
    { optionId: 'accepted', name: 'Accept', kind: 'allow_once' },
    { optionId: 'rejected', name: 'Reject', kind: 'reject_once' },
  ];
  return { outcome: { outcome: (await ask({ toolCall, options }, signal)) ?? 'cancelled' } };
}

export async function answerQuestions(
  { questions }: z.infer<typeof CursorQuestions>,
  ask: Ask,
  signal: AbortSignal,
): Promise<Verdict> {
  const answers = [];
  for (const question of questions) {
    const toolCall = { toolCallId: 'cursor/ask_question', title: question.prompt };
    const options = question.options.map(({ id, label }): PermissionOption => ({
      optionId: id,
      name: label,
      kind: 'allow_once',
    }));
    const chosen = await ask({ toolCall, options }, signal);
    if (chosen === undefined) return { outcome: { outcome: 'skipped' } };
    answers.push({ questionId: question.id, selectedOptionIds: [chosen] });
  }
  return { outcome: { outcome: 'answered', answers } };
}
