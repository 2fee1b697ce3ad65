import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { reservePort } from '../../src/config/ports.ts';
import { DiscordSimulator } from '../../test/support/discord/simulator.ts';
import type { Simulator } from '../../test/support/simulator.ts';
import { until } from '../../test/support/until.ts';
import type { AgentCommand } from '../bridges/setup.ts';
import { Rival } from '../rival.ts';
import { PLUGIN_CACHE, pluginFor, PROGRAM } from './install.ts';
import { startModel } from './model.ts';

/** On Discord it may say this before it has connected, and then says no more. */
const READY = /\[discord\] (logged in|client initialized)|\[slack\] socket mode connected/;
const CONNECT_PATIENCE_MS = 60_000;
/** With Slack's native streams it shows nothing until a reply ends, so it is set to edit instead. */
const STREAMING: Record<string, object> = {
  discord: { mode: 'partial' },
  slack: { mode: 'partial', nativeTransport: false },
};

/** OpenClaw's gateway, with a home of its own. */
export class OpenClaw extends Rival {
  readonly #chat: Simulator;
  readonly #agent: AgentCommand;
  readonly #streams: boolean;
  readonly #stack = new AsyncDisposableStack();

  constructor(chat: Simulator, agent: AgentCommand, { streams }: { streams: boolean }) {
    const { api_url } = chat.settings;
    // With the other platform's variable too, it would try to install that one's channel.
    const api =
      chat.platform === 'discord'
        ? { DISCORD_API_URL: `${api_url}/v10` }
        : { SLACK_API_URL: api_url };
    const offline = {
      npm_config_offline: 'true',
      npm_config_cache: PLUGIN_CACHE,
      npm_config_registry: process.env.npm_config_registry,
    };
    super({
      args: [PROGRAM, 'gateway', 'run'],
      home: agent.working_dir,
      env: { ...api, ...offline },
      ready: READY,
    });
    this.#chat = chat;
    this.#agent = agent;
    this.#streams = streams;
  }

  override async start(): Promise<void> {
    const gateway = this.#chat instanceof DiscordSimulator ? this.#chat.gateway : undefined;
    const before = gateway?.counts.identifies ?? 0;
    await super.start();
    if (gateway) await until(() => gateway.counts.identifies > before, CONNECT_PATIENCE_MS);
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    await this.#stack.disposeAsync();
  }

  /** Installs its channel and writes its settings. */
  async prepare(): Promise<void> {
    const { platform } = this.#chat;
    const cwd = this.#agent.working_dir;
    const file = join(cwd, '.openclaw/openclaw.json');
    const install = [PROGRAM, 'plugins', 'install', pluginFor(platform)];
    await execa(process.execPath, install, { cwd, env: this.env, extendEnv: false });
    const model = this.#stack.use(await startModel(this.#agent));
    const { port } = this.#stack.use(
      await reservePort({ key: 'port', port: undefined, defaultPort: 18_789 }),
    );
    const models = [{ id: 'm1', name: 'm1', contextWindow: 200_000, maxTokens: 8000 }];
    const mock = { baseUrl: model.url, apiKey: 'none', api: 'openai-completions', models };
    const channel = {
      enabled: true,
      groupPolicy: 'allowlist',
      ...this.#channel(),
      ...(this.#streams && { streaming: STREAMING[platform] }),
    };
    const config = {
      ...JSON.parse(readFileSync(file, 'utf8')),
      gateway: {
        mode: 'local',
        bind: 'loopback',
        port,
        auth: { mode: 'token', token: randomUUID() },
      },
      logging: { file: join(cwd, 'openclaw.log') },
      models: { providers: { mock } },
      agents: { defaults: { model: { primary: 'mock/m1' } } },
      channels: { [platform]: channel },
    };
    writeFileSync(file, JSON.stringify(config));
  }

  /** It is set to answer in a thread, and follow-ups with no mention, as the other contenders do. */
  #channel(): object {
    const chat = this.#chat;
    const { bot_token, app_token } = chat.settings;
    if (chat instanceof DiscordSimulator) {
      const channels = { [chat.channels.main]: { enabled: true, autoThread: true } };
      const guild = { users: [chat.users.alice], requireMention: false, channels };
      return { token: bot_token, guilds: { [chat.moderator.serverId]: guild } };
    }
    const channels = { [chat.channels.main]: { enabled: true, requireMention: false } };
    return {
      mode: 'socket',
      botToken: bot_token,
      appToken: app_token,
      replyToMode: 'all',
      channels,
    };
  }
}
