import { found } from '../until.ts';
import type { Interactions } from './interactions.ts';
import type { Channel, Command, Message, User } from './model.ts';
import type { World } from './world.ts';

const [SUBCOMMAND, INTEGER, BOOLEAN] = [1, 4, 5];

/** Discord's app, as a person uses its buttons, menus, forms and slash commands. */
export class Controls {
  readonly #world: World;
  readonly #interactions: Interactions;

  constructor(world: World, interactions: Interactions) {
    this.#world = world;
    this.#interactions = interactions;
  }

  /** Resolves with the form that the button opens, if any. */
  click(user: User, message: Message, label: string): Promise<any> {
    const button = componentsOf(message).find((each) => each.label === label);
    if (!button) throw new Error(`No "${label}" button on: ${message.content}`);
    return this.#use(user, message, 3, { component_type: 2, custom_id: button.custom_id });
  }

  async pick(user: User, message: Message, label: string): Promise<void> {
    const menu = componentsOf(message).find((each) => each.options);
    const option = menu?.options?.find((each) => each.label === label);
    if (!menu || !option) throw new Error(`No "${label}" option on: ${message.content}`);
    const data = { component_type: 3, custom_id: menu.custom_id, values: [option.value] };
    await this.#use(user, message, 3, data);
  }

  async fill(user: User, message: Message, label: string, value: string): Promise<void> {
    const form = await this.click(user, message, label);
    if (!form) throw new Error(`"${label}" opened no form`);
    const { custom_id } = form.components[0].component;
    const components = [{ type: 18, id: 1, component: { type: 4, id: 2, custom_id, value } }];
    await this.#use(user, message, 5, { custom_id: form.custom_id, components });
  }

  /** Waits until the bot has registered the command. Words after its name fill the first option. */
  async command(
    user: User,
    channel: Channel,
    line: string,
    values: Record<string, string> = {},
  ): Promise<void> {
    const world = this.#world;
    const [name, rest] = firstWord(line);
    const command = await found(() => world.commands.find((each) => each.name === name));
    const hasSubcommands = command.options?.[0]?.type === SUBCOMMAND;
    const [subname, words] = hasSubcommands ? firstWord(rest) : ['', rest];
    const used = hasSubcommands ? command.options?.find((each) => each.name === subname) : command;
    if (!used) throw new Error(`/${name} has no subcommand "${subname}"`);
    const given = words ? { [used.options?.[0]?.name ?? words]: words, ...values } : values;
    const { mentions, mention_roles } = world.mentionsIn(Object.values(given).join(' '));
    const resolved = {
      users: Object.fromEntries(mentions.map((each) => [each.id, each])),
      roles: Object.fromEntries(mention_roles.map((id) => [id, world.roles.get(id)])),
    };
    const typed = optionsOf(used, given);
    const options = hasSubcommands ? [{ type: SUBCOMMAND, name: subname, options: typed }] : typed;
    const data = { id: command.id, type: 1, name, options, resolved };
    await this.#interactions.send(user, channel, { type: 2, data });
  }

  #use(user: User, message: Message, type: number, data: object): Promise<unknown> {
    const channel = this.#world.channel(message.channel_id);
    return this.#interactions.send(user, channel, { type, message, data });
  }
}

export function componentsOf(message: Message) {
  return message.components.flatMap((row) => row.components);
}

function firstWord(line: string): [string, string] {
  const [, word = '', rest = ''] = /^\/?(\S*)\s*(.*)$/s.exec(line)!;
  return [word, rest];
}

/** The app sends nothing that does not fit the command's definition. */
function optionsOf(
  { name: command, options = [] }: Omit<Command, 'id'>,
  given: Record<string, string>,
) {
  const missing = options.find(({ name, required }) => required && !given[name]);
  if (missing) throw new Error(`/${command} needs its option "${missing.name}"`);
  const typed = Object.entries(given).map(([name, text]) => {
    const type = options.find((option) => option.name === name)?.type;
    if (!type) throw new Error(`/${command} has no option "${name}"`);
    if (type !== INTEGER && type !== BOOLEAN) return { type, name, value: text };
    if (!(type === INTEGER ? /^-?\d+$/ : /^(true|false)$/i).test(text)) {
      throw new Error(`Discord does not take "${text}" for the option "${name}"`);
    }
    return { type, name, value: JSON.parse(text.toLowerCase()) };
  });
  return typed.length > 0 ? typed : undefined;
}
