import type { Block, Post } from '../chat/post.ts';
import { LOGIN_BUTTONS, type LoginRef, type LoginRequest } from '../contracts/auth.ts';
import { buttonId } from '../contracts/buttons.ts';
import type { Instructions } from './login-output.ts';
import type { LoginEnding } from './login.ts';

export function instructionsPost(
  { link, code, wantsCode }: Instructions,
  { agent, runId }: LoginRef,
): Post {
  const blocks: Block[] = [
    { kind: 'text', text: `To log in ${agent}, open this link:` },
    { kind: 'markdown', text: `<${link}>` },
  ];
  const buttons: Post['buttons'] = [];
  if (code) {
    blocks.push({ kind: 'text', text: 'Enter this code there:' }, { kind: 'code', text: code });
  }
  if (wantsCode) {
    blocks.push({ kind: 'text', text: 'Then press Paste code, and enter the code that it gives.' });
    const id = buttonId(LOGIN_BUTTONS.code, agent, runId);
    buttons.push({ id, label: 'Paste code', style: 'primary', form: true });
  }
  buttons.push({ id: buttonId(LOGIN_BUTTONS.cancel, agent, runId), label: 'Cancel' });
  return { blocks, buttons };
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
    case 'timeout':
      return `❌ Authentication timed out after ${Math.round(totalMs / 60_000)} minutes, and the login command was stopped. Send /auth to try again.`;
    case 'cancelled':
      return 'The login was cancelled.';
  }
}
