import type { Logger } from 'pino';
import { z } from 'zod';
import type { ClickEvent, CommandEvent } from '../../chat/events.ts';
import { plain } from '../../chat/post.ts';
import { type Answers, Asker } from './answers.ts';
import type { SlackApi } from './api.ts';
import { drawForm, OPENS_FORM, rootIdIn } from './controls.ts';
import { channelRef, threadRef, timeOf } from './ids.ts';
import type { People } from './people.ts';

// https://docs.slack.dev/reference/interaction-payloads
const Click = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  container: z.object({ thread_ts: z.string().optional(), is_ephemeral: z.boolean().optional() }),
  message: z.object({ thread_ts: z.string().optional() }).optional(),
  trigger_id: z.string(),
  response_url: z.string().optional(),
  actions: z.tuple([
    z.object({
      action_id: z.string(),
      action_ts: z.string(),
      block_id: z.string().optional(),
      text: z.object({ text: z.string() }).optional(),
      value: z.string().optional(),
      selected_option: z.object({ value: z.string() }).nullish(),
    }),
  ]),
});
const Field = z.object({ text: z.object({ value: z.string() }) });
const Submission = z.object({
  type: z.literal('view_submission'),
  view: z.object({
    id: z.string(),
    private_metadata: z.string(),
    state: z.object({ values: z.object({ field: Field }) }),
  }),
});
const Interaction = z.discriminatedUnion('type', [Click, Submission]);
const FormContext = Asker.extend({ buttonId: z.string() });
const NativeStop = z.object({
  channel: z.string(),
  thread_ts: z.string(),
  user: z.string(),
  event_ts: z.string(),
});
const SlashCommand = z.object({
  text: z.string().default(''),
  channel_id: z.string(),
  user_id: z.string(),
  trigger_id: z.string(),
  response_url: z.string(),
});

type Use = Pick<ClickEvent, 'sender' | 'place' | 'thread' | 'respond'>;

/** Turns the use of a button, a menu, a form or a command into a chat event. */
export class Interactions {
  readonly #api: SlackApi;
  readonly #people: People;
  readonly #answers: Answers;
  readonly #log: Logger;

  constructor(api: SlackApi, people: People, answers: Answers, log: Logger) {
    this.#api = api;
    this.#people = people;
    this.#answers = answers;
    this.#log = log;
  }

  async interaction(body: unknown): Promise<ClickEvent | undefined> {
    const interaction = Interaction.parse(body);
    if (interaction.type === 'block_actions') return this.#click(interaction);
    const { id, private_metadata, state } = interaction.view;
    const { buttonId, ...asker } = FormContext.parse(JSON.parse(private_metadata));
    const { value } = state.values.field.text;
    return { kind: 'click', id, at: Date.now(), buttonId, value, ...(await this.#use(asker)) };
  }

  async nativeStop(event: unknown): Promise<CommandEvent> {
    const { channel, thread_ts, user, event_ts } = NativeStop.parse(event);
    return {
      kind: 'command',
      id: `${channel}:${event_ts}:${user}`,
      at: timeOf(event_ts),
      name: 'cancel',
      input: '',
      mentions: [],
      ...(await this.#use({ userId: user, channelId: channel, rootId: thread_ts })),
    };
  }

  async slashCommand(body: unknown): Promise<CommandEvent> {
    const command = SlashCommand.parse(body);
    const { user_id: userId, channel_id: channelId, response_url: responseUrl } = command;
    const { text, mentions } = await this.#people.read(command.text);
    const [, name = '', input = ''] = /^\/?(\S*)\s*(.*)$/s.exec(text.trim()) ?? [];
    return {
      kind: 'command',
      id: command.trigger_id,
      at: Date.now(),
      name: name.toLowerCase() || 'help',
      input,
      mentions,
      ...(await this.#use({ userId, channelId, responseUrl })),
    };
  }

  async #click(click: z.infer<typeof Click>): Promise<ClickEvent | undefined> {
    const { user, channel, container, message } = click;
    const [{ action_id: buttonId, action_ts, block_id, ...action }] = click.actions;
    const asker: Asker = {
      userId: user.id,
      channelId: channel.id,
      rootId:
        message?.thread_ts ?? container.thread_ts ?? (message ? undefined : rootIdIn(block_id)),
      responseUrl: click.response_url,
      inPrivate: container.is_ephemeral,
    };
    if (action.value === OPENS_FORM) {
      const form = drawForm(action.text?.text ?? '', JSON.stringify({ ...asker, buttonId }));
      this.#open(form, click.trigger_id, asker).catch((err: unknown) =>
        this.#log.warn({ err }, 'Could not answer in chat'),
      );
      return undefined;
    }
    return {
      kind: 'click',
      id: `${channel.id}:${action_ts}:${user.id}`,
      at: timeOf(action_ts),
      buttonId,
      value: action.selected_option?.value,
      ...(await this.#use(asker)),
    };
  }

  /** A trigger lasts 3 s, so the form opens at once. The access rule judges what is submitted. */
  async #open(view: object, trigger_id: string, asker: Asker): Promise<void> {
    try {
      await this.#api.call('views.open', { id: asker.userId }, { trigger_id, view });
    } catch (err) {
      this.#log.warn({ err }, 'Could not open a Slack form');
      await this.#answers.send(asker, plain('The form did not open. Press the button again.'));
    }
  }

  async #use(asker: Asker): Promise<Use> {
    const thread = asker.rootId ? threadRef(asker.channelId, asker.rootId) : undefined;
    return {
      sender: (await this.#people.member(asker.userId)).sender,
      place: thread ?? channelRef(asker.channelId),
      ...(thread && { thread }),
      respond: (post, extras) => this.#answers.send(asker, post, extras),
    };
  }
}
