import { App, LogLevel, type BlockAction } from '@slack/bolt';
import type { BareEvents } from './bare.ts';
import { WRITE_EVERY_MS, type Setup } from './setup.ts';

export const EDIT_EVERY_MS = WRITE_EVERY_MS.slack!;

function body(text: string, label?: string) {
  const button = { type: 'button', action_id: label, text: { type: 'plain_text', text: label } };
  const actions = label ? [{ type: 'actions', elements: [button] }] : [];
  return { text, blocks: [{ type: 'markdown', text }, ...actions] };
}

export async function connect({ settings }: Setup, events: BareEvents): Promise<void> {
  const app = new App({
    token: settings.bot_token,
    appToken: settings.app_token,
    socketMode: true,
    logLevel: LogLevel.ERROR,
    clientOptions: { slackApiUrl: settings.api_url },
  });
  app.message(async ({ message, client }) => {
    if (message.subtype !== undefined || message.bot_id) return;
    const { channel, thread_ts = message.ts } = message;
    const post = async (text: string, button?: string) => {
      const { ts } = await client.chat.postMessage({ channel, thread_ts, ...body(text, button) });
      return (newer: string, newButton?: string) =>
        client.chat.update({ channel, ts: ts!, ...body(newer, newButton) });
    };
    events.onPrompt({ id: thread_ts, post }, message.text ?? '');
  });
  app.action<BlockAction>(/./, async ({ ack, action, body: click }) => {
    events.onClick(click.message?.thread_ts, action.action_id);
    await ack();
  });
  await app.start();
}
