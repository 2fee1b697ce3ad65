import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApplicationCommandOptionType,
  ApplicationCommandType,
  ApplicationIntegrationType,
  InteractionContextType,
  RESTJSONErrorCodes as Code,
  Routes,
} from 'discord.js';
import type {
  APIApplicationCommandBasicOption,
  Client,
  RESTPostAPIChatInputApplicationCommandsJSONBody as Definition,
} from 'discord.js';
import type { Logger } from 'pino';
import type { CommandListing, CommandOption } from '../../chat/listener.ts';
import { toChatError, unless } from './errors.ts';
import { label } from './labels.ts';

/** https://discord.com/developers/docs/interactions/application-commands#application-command-object */
const MAX_DESCRIPTION = 100;
const MAX_RETRY_MS = 600_000;
const OPTION_TYPES = {
  text: ApplicationCommandOptionType.String,
  integer: ApplicationCommandOptionType.Integer,
  boolean: ApplicationCommandOptionType.Boolean,
} as const;

/** Registers the commands, unless Discord has them already. Tries until it works or is aborted. */
export async function registerCommands(
  { rest, guilds }: Client,
  applicationId: string,
  commands: readonly CommandListing[],
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const route = Routes.applicationCommands(applicationId);
  const wanted = commands.map(define);
  for (let waitMs = 2000; !signal.aborted; waitMs = Math.min(waitMs * 2, MAX_RETRY_MS)) {
    try {
      const present = (await rest.get(route)) as Definition[];
      if (outline(present) !== outline(wanted)) await rest.put(route, { body: wanted });
      // Commands that another program left in a server would be listed beside ours.
      for (const guildId of guilds.cache.keys()) {
        const local = Routes.applicationGuildCommands(applicationId, guildId);
        const stale = (await unless([Code.MissingAccess], rest.get(local))) as
          Definition[] | undefined;
        if (stale?.length) await rest.put(local, { body: [] });
      }
      return;
    } catch (error) {
      if (signal.aborted) return;
      log.warn(
        `Slash commands are not registered yet; trying again soon. ${toChatError(error).message}`,
      );
      await sleep(waitMs, undefined, { ref: false });
    }
  }
}

function define(command: CommandListing): Definition {
  const subcommands = command.subcommands?.map((each) => ({
    type: ApplicationCommandOptionType.Subcommand as const,
    ...describe(each),
  }));
  return {
    type: ApplicationCommandType.ChatInput,
    ...describe(command),
    ...(subcommands?.length ? { options: subcommands } : {}),
    // Only global commands with this context show in DMs.
    contexts: [InteractionContextType.Guild, InteractionContextType.BotDM],
    integration_types: [ApplicationIntegrationType.GuildInstall],
  };
}

function describe({ name, description, options }: CommandListing): {
  name: string;
  description: string;
  options?: APIApplicationCommandBasicOption[];
} {
  return {
    name,
    description: label(description, MAX_DESCRIPTION),
    options: options?.length ? options.map(defineOption) : undefined,
  };
}

function defineOption(option: CommandOption): APIApplicationCommandBasicOption {
  return {
    type: OPTION_TYPES[option.type],
    name: option.name,
    description: label(option.description, MAX_DESCRIPTION),
    // Discord gives back neither a `required` that is false nor an empty list of options.
    required: option.required || undefined,
  } as APIApplicationCommandBasicOption;
}

/** The fields that we set, in a form to compare: Discord adds others. */
function outline(commands: Definition[]): string {
  const fields = [
    'name',
    'type',
    'description',
    'options',
    'required',
    'contexts',
    'integration_types',
  ];
  return JSON.stringify(
    commands.toSorted((a, b) => a.name.localeCompare(b.name)),
    fields,
  );
}
