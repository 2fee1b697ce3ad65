import { MENU_OPTIONS, type Block, type Post } from '../chat/post.ts';
import type { Mask } from '../config/mask.ts';
import { LOGIN_BUTTONS, type LoginRef, type LoginRequest } from '../contracts/auth.ts';
import { buttonId } from '../contracts/buttons.ts';
import { pickValue, type LoginEnding, type Step } from './login.ts';

export function stepPost(
  { number, instructions, question }: Step,
  { agent, runId }: LoginRef,
  mask: Mask,
): Post {
  const blocks: Block[] = [];
  const say = (text: string): number => blocks.push({ kind: 'text', text });
  if (instructions) {
    say(`To log in ${agent}, open this link:`);
    blocks.push({ kind: 'markdown', text: `<${mask.text(instructions.link)}>` });
  }
  if (instructions?.code) {
    say('Enter this code there:');
    blocks.push({ kind: 'code', text: instructions.code });
  }
  const cancel = { id: buttonId(LOGIN_BUTTONS.cancel, agent, runId), label: 'Cancel' };
  const withForm = (label: string): Post => {
    const id = buttonId(LOGIN_BUTTONS.code, agent, runId);
    return { blocks, buttons: [{ id, label, style: 'primary', form: true }, cancel] };
  };
  if (!question) {
    if (!instructions?.wantsCode) return { blocks, buttons: [cancel] };
    say('Then press Paste code, and enter the code that it gives.');
    return withForm('Paste code');
  }

  say(`The login of ${agent} asks: ${mask.text(question.title)}`);
  if (question.choices.length === 0) return withForm('Answer');
  const options = question.choices
    .slice(0, MENU_OPTIONS)
    .map((label, index) => ({ value: pickValue(number, index), label: mask.text(label) }));
  const id = buttonId(LOGIN_BUTTONS.code, agent, runId, 'pick');
  return { blocks, buttons: [cancel], menu: { id, placeholder: 'Pick one', options } };
}

/** A login is saved on one host's disk, so the result names the host. */
export function endingPost(ending: LoginEnding, request: LoginRequest, host: string): Post {
  const { output } = ending;
  return {
    blocks: [
      { kind: 'text', text: sentence(ending, request) },
      ...(output ? [{ kind: 'code', text: output } as const] : []),
      { kind: 'note', text: `Agent ${request.agent}, on the host ${host}.` },
    ],
  };
}

function sentence(ending: LoginEnding, { totalMs, linkMs }: LoginRequest): string {
  switch (ending.kind) {
    case 'success':
      return '✅ Authentication successful! New turns use this login.';
    case 'no-command':
      return '❌ No login command is set. Set auth_command for this agent in the settings.';
    case 'cannot-start':
      return '❌ The login command could not be started. Check auth_command, and that its program is installed.';
    case 'no-link':
      return '⚠️ The login command ended without printing a URL. The agent may be logged in already.';
    case 'silent':
      return `❌ The login command printed no URL within ${linkMs / 1000} seconds, so I stopped it. Set auth_command to one that asks nothing first.`;
    case 'failed':
      return `❌ Authentication failed: the login command ended with exit code ${ending.status}. Send /auth to try again.`;
    case 'refused':
      return '❌ Authentication failed: the provider did not accept the login. Send /auth to try again.';
    case 'timeout':
      return `❌ Authentication timed out after ${Math.round(totalMs / 60_000)} minutes, and the login command was stopped. Send /auth to try again.`;
    case 'cancelled':
      return 'The login was cancelled.';
  }
}
