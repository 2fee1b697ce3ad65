import { randomUUID } from 'node:crypto';
import { MessageBody, parse } from './bodies.ts';
import { Refusal, type Channel, type User } from './model.ts';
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
  acknowledge(): void;
}

/** https://discord.com/developers/docs/interactions/receiving-and-responding */
export class Interactions {
  readonly privateMessages: { user: string; content: string }[] = [];
  readonly #world: World;
  readonly #byToken = new Map<string, Interaction>();

  constructor(world: World) {
    this.#world = world;
  }

  /** How many commands still show "thinking…". */
  get thinking(): number {
    return [...this.#byToken.values()].filter(({ state }) => state === 'thinking').length;
  }

  /** Resolves on the bot's acknowledgement, and rejects if that is late. */
  send(user: User, channel: Channel, fields: object): Promise<void> {
    const world = this.#world;
    const token = randomUUID();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const interaction: Interaction = {
      user,
      channel,
      state: 'new',
      flags: 0,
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
      ...(channel.guild_id ? { member: { ...world.member(user), user } } : { user }),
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
    const answer: Route['handle'] = ({ params, body }) =>
      this.#show(this.#acknowledged(params[1]!), body);
    return [
      route('POST', '/interactions/*/*/callback', ({ params, body }) => {
        const interaction = this.#byToken.get(params[1]!);
        if (!interaction || interaction.state === 'late') throw new Refusal(10062);
        if (interaction.state !== 'new') throw new Refusal(40060);
        interaction.state = body.type === 5 ? 'thinking' : 'answered';
        interaction.flags = body.data?.flags ?? 0;
        if (body.type === 4) this.#show(interaction, body.data);
        interaction.acknowledge();
      }),
      route('POST', '/webhooks/*/*', answer),
      route('PATCH', '/webhooks/*/*/messages/@original', answer),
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

  #show(interaction: Interaction, body: unknown): object {
    const { content, flags = 0 } = parse(MessageBody, body);
    if (!content) throw new Refusal(50006);
    const isPrivate = (interaction.state === 'thinking' ? interaction.flags : flags) & EPHEMERAL;
    interaction.state = 'answered';
    const world = this.#world;
    if (!isPrivate)
      return world.addMessage(interaction.channel, { author: world.bot, content }).message;
    this.privateMessages.push({ user: interaction.user.id, content });
    return world.compose(interaction.channel, { author: world.bot, content, flags: EPHEMERAL });
  }
}
