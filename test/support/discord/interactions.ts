import { randomUUID } from 'node:crypto';
import { MessageBody, ModalBody, parse } from './bodies.ts';
import type { NewFile } from './files.ts';
import { numbered } from './message-routes.ts';
import { Refusal, type Channel, type Message, type User } from './model.ts';
import type { Route } from './rest.ts';
import type { World } from './world.ts';

const DEADLINE_MS = 3000;
const EPHEMERAL = 1 << 6;

interface Interaction {
  user: User;
  channel: Channel;
  state: 'new' | 'late' | 'thinking' | 'answered';
  /** Those of the deferral, which the first answer inherits. */
  flags: number;
  /** What `@original` names: the message that was clicked, or a command's first answer. */
  original: Message | undefined;
  acknowledge(form?: object): void;
}

/** https://discord.com/developers/docs/interactions/receiving-and-responding */
export class Interactions {
  readonly privateMessages: { user: string; message: Message }[] = [];
  readonly #world: World;
  readonly #byToken = new Map<string, Interaction>();

  constructor(world: World) {
    this.#world = world;
  }

  /** How many commands still show "thinking…". */
  get thinking(): number {
    return [...this.#byToken.values()].filter(({ state }) => state === 'thinking').length;
  }

  /** Resolves on the bot's acknowledgement, with its form if it is one, and rejects if that is late. */
  send(
    user: User,
    channel: Channel,
    fields: { type: number; data: object; message?: Message },
  ): Promise<object | undefined> {
    const world = this.#world;
    const token = randomUUID();
    const { promise, resolve, reject } = Promise.withResolvers<object | undefined>();
    const interaction: Interaction = {
      user,
      channel,
      state: 'new',
      flags: 0,
      original: fields.message,
      acknowledge: resolve,
    };
    this.#byToken.set(token, interaction);
    const deadline = setTimeout(() => {
      interaction.state = 'late';
      reject(new Error('The application did not respond'));
    }, DEADLINE_MS);
    world.dispatch('INTERACTION_CREATE', {
      id: world.nextId(),
      application_id: world.bot.id,
      token,
      version: 1,
      channel,
      channel_id: channel.id,
      guild_id: channel.guild_id,
      ...(channel.guild_id
        ? { member: { ...world.member(user), user, permissions: world.permissionsOf(user) } }
        : { user }),
      locale: 'en-US',
      app_permissions: world.botRole.permissions,
      authorizing_integration_owners: {},
      entitlements: [],
      ...fields,
    });
    return promise.finally(() => clearTimeout(deadline));
  }

  routes(): Route[] {
    const route = (method: string, path: string, handle: Route['handle']): Route => ({
      method,
      path,
      operation: 'other',
      byInteraction: true,
      handle,
    });
    return [
      route('POST', '/interactions/*/*/callback', ({ params, body }) => {
        const interaction = this.#byToken.get(params[1]!);
        if (!interaction || interaction.state === 'late') throw new Refusal(10062);
        if (interaction.state !== 'new') throw new Refusal(40060);
        const form = body.type === 9 ? parse(ModalBody, body.data) : undefined;
        interaction.state = body.type === 5 ? 'thinking' : 'answered';
        interaction.flags = body.data?.flags ?? 0;
        if (body.type === 4) this.#show(interaction, body.data, []);
        interaction.acknowledge(form);
      }),
      route('POST', '/webhooks/*/*', ({ params, body, files }) =>
        this.#show(this.#acknowledged(params[1]!), body, files),
      ),
      route('PATCH', '/webhooks/*/*/messages/@original', ({ params, body, files }) => {
        const interaction = this.#acknowledged(params[1]!);
        if (interaction.state === 'thinking') return this.#show(interaction, body, files);
        const id = interaction.original?.id ?? '';
        const shown = this.privateMessages.find(({ message }) => message.id === id);
        const message = (shown ?? this.#world.find(id))?.message;
        if (!message) throw new Refusal(10008);
        return Object.assign(message, this.#fields(body, files));
      }),
      route('DELETE', '/webhooks/*/*/messages/@original', ({ params }) => {
        this.#acknowledged(params[1]!).state = 'answered';
      }),
    ];
  }

  #acknowledged(token: string): Interaction {
    const interaction = this.#byToken.get(token);
    if (!interaction || ['new', 'late'].includes(interaction.state)) throw new Refusal(10015);
    return interaction;
  }

  #fields(body: unknown, files: NewFile[]): Partial<Message> {
    const { content, components = [] } = parse(MessageBody, body);
    if (!content) throw new Refusal(50006);
    return {
      content,
      components: numbered(components),
      attachments: this.#world.files.upload(files),
    };
  }

  #show(interaction: Interaction, body: { flags?: number }, files: NewFile[]): Message {
    const world = this.#world;
    const { user, channel, state } = interaction;
    const flags = (state === 'thinking' ? interaction.flags : (body.flags ?? 0)) & EPHEMERAL;
    const fields = { author: world.bot, flags, ...this.#fields(body, files) };
    const message = flags
      ? world.compose(channel, fields)
      : world.addMessage(channel, fields).message;
    if (flags) this.privateMessages.push({ user: user.id, message });
    if (state === 'thinking') interaction.original = message;
    interaction.state = 'answered';
    return message;
  }
}
