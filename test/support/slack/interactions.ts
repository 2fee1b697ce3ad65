import { randomUUID } from 'node:crypto';
import type { SeenMessage } from '../simulator.ts';
import { found } from '../until.ts';
import { checkBlocks, controlsIn, type Json, Refusal } from './display.ts';
import type { SocketMode } from './socket-mode.ts';
import { type Message, seen, TEAM, type Workspace } from './workspace.ts';
import type { Methods } from './writes.ts';

const RESPONSES_PER_URL = 5;

/** Clicks, forms and slash commands. https://docs.slack.dev/reference/interaction-payloads */
export class Interactions {
  readonly methods: Methods = {
    'views.open': ({ trigger_id, view }) => {
      if (view.title.text.length > 24 || view.private_metadata.length > 3000) {
        throw new Refusal('invalid_arguments');
      }
      this.#views.set(trigger_id, view);
    },
  };
  readonly #workspace: Workspace;
  readonly #sockets: SocketMode;
  readonly #origin: string;
  /** The blocks of each copy handed out, so that a stale copy can still be pressed. */
  readonly #copies = new Map<string, { message: Message; blocks: Json[] }>();
  readonly #responses = new Map<
    string,
    { user: string; channel: string; source?: Message; left: number }
  >();
  readonly #views = new Map<string, Json>();

  constructor(workspace: Workspace, sockets: SocketMode, origin: string) {
    this.#workspace = workspace;
    this.#sockets = sockets;
    this.#origin = origin;
  }

  handOut(message: Message): SeenMessage {
    const copy = seen(message);
    if (copy.buttons.length + copy.menu.length > 0) {
      this.#copies.set(keyOf(copy), { message, blocks: message.wire.blocks });
    }
    return copy;
  }

  async click(copy: SeenMessage, label: string, user: string, trigger_id = randomUUID()) {
    const { message, blocks } = this.#copies.get(keyOf(copy)) ?? {};
    const button = controlsIn(blocks, 'button').find(({ text }) => text.text === label);
    if (!message || !button) throw new Error(`The message has no "${label}" button.`);
    await this.#act(message, button, user, trigger_id);
  }

  async pick(copy: SeenMessage, label: string, user: string): Promise<void> {
    const { message, blocks } = this.#copies.get(keyOf(copy)) ?? {};
    const [{ options = [], ...menu } = {}] = controlsIn(blocks, 'static_select');
    const selected_option = options.find(({ text }: Json) => text.text === label);
    if (!message || !selected_option) throw new Error(`The message has no "${label}" option.`);
    await this.#act(message, { ...menu, selected_option }, user, randomUUID());
  }

  async fill(copy: SeenMessage, label: string, value: string, user: string): Promise<void> {
    const trigger = randomUUID();
    await this.click(copy, label, user, trigger);
    const view = await found(() => this.#views.get(trigger));
    const [{ block_id, element }] = view.blocks;
    const values = { [block_id]: { [element.action_id]: { type: element.type, value } } };
    await this.#send('interactive', {
      type: 'view_submission',
      user: { id: user, team_id: TEAM },
      view: { ...view, id: `V${randomUUID()}`, state: { values } },
    });
  }

  slash(text: string, user: string, channel: string): Promise<void> {
    return this.#send('slash_commands', {
      command: '/longthread',
      text,
      team_id: TEAM,
      channel_id: channel,
      user_id: user,
      response_url: this.#responseUrl(user, channel),
    });
  }

  /** Takes a post to a `response_url`, and returns its HTTP status. After a click, it replaces by default. */
  respond(id: string, body: Buffer): number {
    const target = this.#responses.get(id);
    if (!target || target.left-- <= 0) return 404;
    const { text = '', blocks, replace_original = true } = JSON.parse(body.toString());
    try {
      checkBlocks(blocks);
    } catch (error) {
      if (error instanceof Refusal) return 400;
      throw error;
    }
    const { source, channel, user } = target;
    if (source && replace_original) source.wire = { ...source.wire, text, blocks };
    else this.#workspace.addEphemeral(channel, user, { text, blocks });
    return 200;
  }

  /** A click in an ephemeral message comes with neither the message nor its thread. */
  #act(source: Message, action: Json, user: string, trigger_id: string): Promise<void> {
    const { channel, wire, onlyFor } = source;
    const is_ephemeral = onlyFor !== undefined;
    return this.#send('interactive', {
      type: 'block_actions',
      team: { id: TEAM },
      user: { id: user, team_id: TEAM },
      channel: { id: channel },
      container: { type: 'message', channel_id: channel, message_ts: wire.ts, is_ephemeral },
      ...(!is_ephemeral && { message: { ts: wire.ts, thread_ts: wire.thread_ts } }),
      trigger_id,
      response_url: this.#responseUrl(user, channel, source),
      actions: [{ ...action, action_ts: this.#workspace.nextTs() }],
    });
  }

  #responseUrl(user: string, channel: string, source?: Message): string {
    const id = randomUUID();
    this.#responses.set(id, { user, channel, source, left: RESPONSES_PER_URL });
    return `${this.#origin}/respond/${id}`;
  }

  async #send(type: string, fields: Json): Promise<void> {
    const payload = { trigger_id: randomUUID(), ...fields };
    if (!(await this.#sockets.deliver({ type, payload }))) throw new Error('No ack came in time.');
  }
}

const keyOf = ({ id, text, buttons, menu }: SeenMessage) =>
  [id, text.length, ...buttons, ...menu].join();
