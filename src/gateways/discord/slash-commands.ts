import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApplicationCommandOptionType,
  ApplicationIntegrationType,
  InteractionContextType,
  Routes,
} from 'discord.js';
import type {
  REST,
  RESTPostAPIChatInputApplicationCommandsJSONBody as Definition,
} from 'discord.js';
import type { Logger } from 'pino';
import type { CommandListing } from '../../chat/listener.ts';
import { toChatError } from './errors.ts';
import { shorten } from './render.ts';

/** https://discord.com/developers/docs/interactions/application-commands#application-command-object */
const MAX_DESCRIPTION = 100;
const MAX_RETRY_MS = 600_000;

/** Registers the commands, unless Discord has them already. Tries until it works or is aborted. */
export async function registerCommands(
  rest: REST,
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

function define({ name, description }: CommandListing): Definition {
  return {
    name,
    description: shorten(description, MAX_DESCRIPTION),
    options: [
      {
        type: ApplicationCommandOptionType.String,
        name: 'text',
        description: 'What follows the command, if anything',
      },
    ],
    // Only global commands with this context show in DMs.
    contexts: [InteractionContextType.Guild, InteractionContextType.BotDM],
    integration_types: [ApplicationIntegrationType.GuildInstall],
  };
}

/** The fields that we set, in a form to compare: Discord adds others. */
function outline(commands: Definition[]): string {
  const fields = ['name', 'description', 'options', 'contexts', 'integration_types'];
  return JSON.stringify(
    commands.toSorted((a, b) => a.name.localeCompare(b.name)),
    fields,
  );
}
