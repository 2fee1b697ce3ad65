import type { types } from '@slack/bolt';
import type { Button, Menu, Post } from '../../chat/post.ts';
import { shorten } from '../../chat/shorten.ts';

// https://docs.slack.dev/reference/block-kit/block-elements
const MAX_IN_ROW = 25;
const MAX_LABEL = 75;
const MAX_PLACEHOLDER = 150;
// https://docs.slack.dev/reference/views/modal-views
const MAX_FORM_TITLE = 24;

/** The `value` of a button that opens a form. */
export const OPENS_FORM = 'form';

/** A post's menu and buttons. A click in a private message does not name its thread, so they do. */
export function controlRows({ menu, buttons = [] }: Post, rootId?: string): types.ActionsBlock[] {
  const rows: types.ActionsBlock['elements'][] = menu?.options.length ? [[drawMenu(menu)]] : [];
  for (let start = 0; start < buttons.length; start += MAX_IN_ROW) {
    rows.push(buttons.slice(start, start + MAX_IN_ROW).map(drawButton));
  }
  return rows.map((elements, index) => ({
    type: 'actions',
    elements,
    ...(rootId && { block_id: `thread:${rootId}:${index}` }),
  }));
}

export const rootIdIn = (blockId = ''): string | undefined => /^thread:(.+):/.exec(blockId)?.[1];

/** A form with one text field. Slack hands `context` back with what was typed. */
export function drawForm(label: string, context: string): types.ModalView {
  const element = { type: 'plain_text_input', action_id: 'text', focus_on_load: true } as const;
  return {
    type: 'modal',
    title: words(label, MAX_FORM_TITLE),
    submit: words('Send'),
    private_metadata: context,
    blocks: [{ type: 'input', block_id: 'field', label: words(label), element }],
  };
}

function drawButton({ id, label, style, form }: Button): types.Button {
  const value = form ? OPENS_FORM : undefined;
  return { type: 'button', action_id: id, text: words(label), style, value };
}

function drawMenu({ id, placeholder, options }: Menu): types.StaticSelect {
  return {
    type: 'static_select',
    action_id: id,
    placeholder: words(placeholder, MAX_PLACEHOLDER),
    options: options.map(({ value, label, description }) => ({
      value,
      text: words(label.trim() || value),
      description: description?.trim() ? words(description) : undefined,
    })),
  };
}

/** Slack refuses a whole message for one label that is empty or too long. */
function words(text: string, length = MAX_LABEL): types.PlainTextElement {
  return { type: 'plain_text', text: shorten(text.trim(), length) || '…', emoji: false };
}
