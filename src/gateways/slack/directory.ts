import { readFile } from 'node:fs/promises';
import { webApi } from '@slack/bolt';
import type { Logger } from 'pino';
import type { Presence } from '../../chat/listener.ts';
import { slackSchema } from '../../config/platforms.ts';
import type { SlackSettings } from '../../config/settings.ts';
import { SetupError } from '../../config/setup-error.ts';
import { parseSection, type Directory, type Entry, type Guide } from '../directory.ts';
import { SlackApi } from './api.ts';
import { clientOptions, libraryLogger } from './client-options.ts';
import { toChatError } from './errors.ts';
import { allowedChannels, checkBot, checkScopes, checkSetup, patiently } from './setup.ts';

const MANIFEST = new URL('../../../slack-manifest.yaml', import.meta.url);
/** Slack lists it as a person: https://docs.slack.dev/reference/objects/user-object */
const SLACKBOT = 'USLACKBOT';

export const guide: Guide = {
  tokens: [
    { key: 'bot_token', variable: 'SLACK_BOT_TOKEN', label: 'Bot User OAuth Token (xoxb-)' },
    { key: 'app_token', variable: 'SLACK_APP_TOKEN', label: 'App-Level Token (xapp-)' },
  ],
  steps: async () => [
    `Open this link, choose your workspace, and press Create:\n${await manifestLink()}`,
    'Under Install App, install it, and copy the Bot User OAuth Token.',
    'Under Basic Information, make an App-Level Token with the scope connections:write.',
  ],
  open: (section, log) => new SlackDirectory(parseSection('slack', slackSchema, section), log),
};

/** https://docs.slack.dev/app-manifests/configuring-apps-with-app-manifests#sharing_manifests */
async function manifestLink(): Promise<string> {
  const manifest = (await readFile(MANIFEST, 'utf8')).replaceAll(/^#.*\n| # .*/gm, '');
  return `https://api.slack.com/apps?new_app=1&manifest_yaml=${encodeURIComponent(manifest)}`;
}

class SlackDirectory implements Directory {
  readonly #settings: SlackSettings;
  readonly #api: SlackApi;
  readonly #log: Logger;

  constructor(settings: SlackSettings, log: Logger) {
    this.#settings = settings;
    this.#api = new SlackApi(settings, log);
    this.#log = log;
  }

  async checkToken(key: string): Promise<string> {
    if (key === 'bot_token') {
      const { user, team } = await checkBot(this.#api);
      return `The token is that of ${user} in ${team}.`;
    }
    const token = this.#settings.app_token;
    try {
      // This only hands out an address. Events go to a socket once it connects there.
      await this.#client(token).apps.connections.open();
      return 'The app token may use Socket Mode.';
    } catch (error) {
      const { kind, message } = toChatError('apps.connections.open', error, token);
      throw new SetupError(
        kind === 'unavailable'
          ? `${message}. Check the network and slack.api_url.`
          : 'Slack refuses slack.app_token. Under Basic Information at https://api.slack.com/apps, make an App-Level Token (xapp-) with the scope connections:write.',
      );
    }
  }

  async checkApp(): Promise<string[]> {
    // A new client, because the first remembers the scopes from before a reinstall.
    return checkScopes(await checkBot(new SlackApi(this.#settings, this.#log)), this.#settings);
  }

  async invitation(): Promise<string> {
    const { user } = await checkBot(this.#api);
    return `Type "/invite @${user}" in each channel in which it should work.`;
  }

  async channels(): Promise<Entry[]> {
    const channels = await patiently(() => allowedChannels(this.#api, this.#settings));
    return channels.flatMap(({ id, name }) => (name ? { id, label: `#${name}` } : []));
  }

  /** https://docs.slack.dev/reference/methods/users.list */
  async people(): Promise<Entry[]> {
    const token = this.#settings.bot_token;
    // A large workspace takes more pages than a minute allows, which the library then sits out.
    const client = this.#client(token, {
      rejectRateLimitedCalls: false,
      retryConfig: { retries: 3 },
    });
    const pages: webApi.UsersListResponse[] = await Array.fromAsync(
      client.paginate('users.list', { limit: 999 }),
    ).catch((error: unknown) => {
      throw new SetupError(toChatError('users.list', error, token).message);
    });
    return pages
      .flatMap(({ members = [] }) => members)
      .filter(({ id, is_bot, deleted }) => !is_bot && !deleted && id !== SLACKBOT)
      .map(({ id = '', name, profile, is_restricted }) => ({
        id,
        label: `@${name} (${profile?.real_name || name}${is_restricted ? ', a guest' : ''})`,
      }));
  }

  async presence(): Promise<Presence> {
    const presence = await checkSetup(this.#api, this.#settings);
    const aboutScopes = checkScopes(await checkBot(this.#api), this.#settings);
    const warnings = presence.warnings.filter((warning) => !aboutScopes.includes(warning));
    return { ...presence, warnings };
  }

  /** Its clients hold nothing open. */
  [Symbol.asyncDispose](): Promise<void> {
    return Promise.resolve();
  }

  #client(token: string, options?: webApi.WebClientOptions): webApi.WebClient {
    const logger = libraryLogger(this.#log, token);
    const usual = clientOptions(this.#settings.api_url);
    return new webApi.WebClient(token, { ...usual, logger, ...options });
  }
}
