import type { CreateElicitationResponse, PermissionOption } from '@agentclientprotocol/sdk';
import type { Mask } from '../config/mask.ts';
import { PASSED_OVER, TYPED } from '../contracts/turn.ts';
import { NONE_OF_THE_ABOVE, questionOf, SKIP } from './form-question.ts';
import { faultIn, valueOf, type Field, type Form, type Value } from './form.ts';
import type { Ask, PermissionRequest } from './permissions.ts';

/** Whoever gets an agent's requests answered. */
export interface Asker {
  /** For an approval, which the policy may decide. */
  ask: Ask;
  /** For a question, which always goes to a person. Resolves with undefined for cancelled. */
  inquire(request: PermissionRequest, signal: AbortSignal): Promise<string | undefined>;
}

type Content = Record<string, Value>;

const APPROVAL: PermissionOption[] = [
  { optionId: 'accept', name: 'Allow', kind: 'allow_once' },
  { optionId: 'decline', name: 'Deny', kind: 'reject_once' },
];

/** Has a form filled in, with one question for each field. */
export async function elicit(
  form: Form,
  asker: Asker,
  mask: Mask,
  signal: AbortSignal,
): Promise<CreateElicitationResponse> {
  if (form.isApproval) {
    const toolCall = { toolCallId: form.toolCallId ?? 'elicitation/create', title: form.message };
    const action = (await asker.ask({ toolCall, options: APPROVAL }, signal)) ?? 'cancel';
    if (action !== 'accept') return { action };
  }

  async function fill(field: Field, fault?: string): Promise<Content | 'cancel' | 'decline'> {
    const { request, values } = questionOf(form, field, fault, mask);
    const choice = await asker.inquire(request, signal);
    if (choice === undefined) return 'cancel';
    if (choice === PASSED_OVER) return 'decline';
    if (choice === SKIP) return field.isRequired ? 'decline' : {};

    const words = choice.slice(TYPED.length).trim();
    const value = choice.startsWith(TYPED) ? valueOf(field, words) : values.get(choice);
    if (value === undefined && field.ownWords) {
      const isOffered = field.options.some((option) => option.value === NONE_OF_THE_ABOVE);
      return { ...(isOffered && { [field.name]: NONE_OF_THE_ABOVE }), [field.ownWords]: words };
    }
    const nextFault = faultIn(field, value);
    return value === undefined || nextFault ? fill(field, nextFault) : { [field.name]: value };
  }

  let content: Content = {};
  for (const field of form.fields) {
    const filled = await fill(field);
    if (typeof filled === 'string') return { action: filled };
    content = { ...content, ...filled };
  }
  const isAnswered = form.isApproval || Object.keys(content).length > 0;
  return isAnswered ? { action: 'accept', content } : { action: 'decline' };
}
