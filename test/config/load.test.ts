import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { DISCORD, load, loadFiles, mistakesIn } from './folder.ts';

const FROM_ENV = '[discord]\nbot_token = "${TOKEN}"\nallowed_users = ["42"]\n';

describe('finding the settings', () => {
  test('--config comes first, then LONGTHREAD_CONFIG, this folder, and the home folder', async () => {
    const named = (name) => `name = "${name}"\n${DISCORD}`;
    const atHome = { 'home/.longthread/config.toml': named('home') };
    const all = { ...atHome, 'config.toml': named('here'), a: named('flag'), b: named('env') };
    const env = { LONGTHREAD_CONFIG: 'b' };
    const loads = await Promise.all([
      loadFiles(all, { file: 'a', env }),
      loadFiles(all, { env }),
      loadFiles(all),
      loadFiles(atHome),
    ]);
    expect(loads.map(({ settings }) => settings.name)).toEqual(['flag', 'env', 'here', 'home']);
  });

  test('a missing file says what to do, and another is never used in its place', async () => {
    await expect(loadFiles({})).rejects.toThrow('Copy config.example.toml');
    await expect(loadFiles({ 'config.toml': DISCORD }, { file: 'prod.toml' })).rejects.toThrow(
      /no settings file at \S+prod.toml/,
    );
  });

  test('the example needs only a token and a user id', async () => {
    const example = await readFile('config.example.toml', 'utf8');
    const { settings, warnings } = await loadFiles({
      'config.toml': example.replace('allowed_users = []', 'allowed_users = ["42"]'),
      '.env': 'DISCORD_BOT_TOKEN=discord-token-1',
    });
    expect(settings.discord).toMatchObject({ bot_token: 'discord-token-1', allowed_users: ['42'] });
    expect(warnings).toEqual([]);
  });

  test('files saved on Windows load, and UTF-16 is refused with the fix', async () => {
    const onWindows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
    const { settings } = await loadFiles({
      'config.toml': onWindows(FROM_ENV),
      '.env': onWindows('TOKEN = discord-token-1 \n'),
    });
    expect(settings.discord.bot_token).toBe('discord-token-1');
    await expect(load(Buffer.from(onWindows(DISCORD), 'utf16le'))).rejects.toThrow('as UTF-8');
  });
});

describe('values', () => {
  test('what is left out gets its default, and ports stay unset so that they can move', async () => {
    const { settings, home } = await load(DISCORD);
    expect(settings).toMatchObject({
      name: 'longthread',
      state_dir: join(home, '.longthread'),
      catch_up_ask_after: 3_600_000,
      pool: { max_sessions: 10, session_ttl_hours: 24, warm: 1, drain_secs: 20 },
      reactions: { tool_display: 'compact', emojis: { coding: '👨‍💻' } },
    });
    expect(settings.slack).toBeUndefined();
    expect(settings.http).toEqual({ host: '127.0.0.1', console: true });
    expect(settings.temporal).toEqual({ namespace: 'default', retention_days: 30 });
  });

  test('a bare id keeps every digit', async () => {
    const { settings } = await load(`${DISCORD}allowed_channels = [1234567890123456789, 7, " 8 "]`);
    expect(settings.discord.allowed_channels).toEqual(['1234567890123456789', '7', '8']);
  });

  test('letter case and stray spaces in a choice do not matter', async () => {
    const { settings } = await load(`${DISCORD}allow_user_messages = " Multibot_Mentions "`);
    expect(settings.discord.allow_user_messages).toBe('multibot-mentions');
  });

  test('paths start from the settings file, and its secret files are named', async () => {
    const tls = '[temporal.tls]\ncert_file = "~/c.pem"\nkey_file = "k.pem"';
    const { settings, privateFiles, root, home } = await loadFiles(
      { 'etc/bot.toml': `state_dir = "../state"\n${DISCORD}${tls}`, 'etc/.env': '' },
      { file: 'etc/bot.toml' },
    );
    expect(settings.state_dir).toBe(join(root, 'state'));
    expect(settings.temporal.tls).toMatchObject({ cert_file: join(home, 'c.pem') });
    expect(privateFiles).toEqual(['bot.toml', '.env', 'k.pem'].map((f) => join(root, 'etc', f)));
  });
});

describe('variables', () => {
  test('the real environment wins over .env, and is left as it was', async () => {
    const real = { TOKEN: 'from-the-shell' };
    const files = { 'config.toml': FROM_ENV, '.env': 'TOKEN=from-the-file\nONLY_IN_FILE=1' };
    const { settings, env } = await loadFiles(files, { env: real });
    expect(settings.discord.bot_token).toBe('from-the-shell');
    expect(env.ONLY_IN_FILE).toBe('1');
    expect(real).toEqual({ TOKEN: 'from-the-shell' });
    expect(process.env.ONLY_IN_FILE).toBeUndefined();
  });

  test('a value is only ever text: it is neither parsed nor expanded again', async () => {
    const TOKEN = '"\nallow_dm = true\n${OTHER} $&';
    const { settings } = await load(`${FROM_ENV}[agent]\nargs = ["$\${HOME}"]`, { TOKEN });
    expect(settings.discord).toMatchObject({ bot_token: TOKEN, allow_dm: false });
    expect(settings.agents.kiro.args).toEqual(['${HOME}']);
  });

  test('numbers and switches can come from variables', async () => {
    const toml = `${DISCORD}allow_dm = "\${DM}"\n[http]\nport = "\${PORT}"`;
    const { settings } = await load(toml, { DM: 'TRUE', PORT: '9000' });
    expect([settings.discord.allow_dm, settings.http.port]).toEqual([true, 9000]);
  });

  test('an unset variable is named, once', async () => {
    expect(await mistakesIn(`${FROM_ENV}approvers = ["\${BOSS}"]`, { token: 'x' })).toEqual([
      expect.stringMatching(/^discord.bot_token needs the variable TOKEN.*letter case/),
      expect.stringMatching(/^discord.approvers\[0\] needs the variable BOSS/),
    ]);
  });

  test('what is switched off needs none of its variables', async () => {
    const { settings } = await load(`${DISCORD}
      [slack]
      enabled = false
      bot_token = "\${UNSET}"
      [stt]
      api_key = "\${UNSET}"
      [[cron.jobs]]
      enabled = false
      channel = "\${UNSET}"`);
    expect([settings.slack, settings.stt.api_key]).toEqual([undefined, undefined]);
    expect(settings.cron.jobs).toEqual([]);
  });

  test("Temporal's own variables fill what the file leaves out", async () => {
    const env = { TEMPORAL_ADDRESS: 'a:7233', TEMPORAL_NAMESPACE: 'b', TEMPORAL_TLS: 'true' };
    const { settings } = await load(`${DISCORD}[temporal]\nnamespace = "ours"`, env);
    expect(settings.temporal).toMatchObject({ address: 'a:7233', namespace: 'ours', tls: true });
  });

  test("Groq's key goes to Groq and to no other server", async () => {
    const env = { GROQ_API_KEY: 'groq-key-1' };
    const groq = await load(`${DISCORD}[stt]\nenabled = true`, env);
    const other = await load(`${DISCORD}[stt]\nenabled = true\nbase_url = "http://stt/v1"`, env);
    expect([groq, other].map(({ settings }) => settings.stt.api_key)).toEqual([
      'groq-key-1',
      undefined,
    ]);
  });

  test('tokens and keys count as secrets; ids, paths and words do not', async () => {
    const { secrets } = await load(`${DISCORD}[agent]\nenv = { DB_PASSWORD = "hunter2!!" }`, {
      KIRO_API_KEY: '0b0e7d1c-5f0a-4c57-9d0e-3a1f6c2b7e44',
      DATABASE_URL: 'postgres://app:s3cret-pass@db/app',
      AWS_ACCESS_KEY_ID: 'an-id-12345',
      SSH_KEY: '/home/ada/.ssh/id',
      LOCAL_API_KEY: 'not-needed',
      MAX_TOKEN: '100000000',
      MODEL: 'model-4-large',
    });
    expect(secrets.toSorted()).toEqual([
      '0b0e7d1c-5f0a-4c57-9d0e-3a1f6c2b7e44',
      'discord-token-1',
      'hunter2!!',
      's3cret-pass',
    ]);
  });
});

describe('mistakes', () => {
  test('all are reported at once, by key, with the fix', async () => {
    const mistakes = await mistakesIn(`
      name = "a:b"
      catch_up_ask_after = 60
      [discord]
      allowed_user = ["42"]
      approvers = ["@ada"]
      [pool]
      max_sessions = 0
      [[cron.jobs]]
      schedule = "daily"
      timezone = "Mars"
      channel = "general"
      message = "Hello"
      [temporal.tls]
      cafile = "ca.pem"
      [Slack]`);
    expect(mistakes).toEqual(
      [
        'name must start with a letter',
        'catch_up_ask_after must be a length of time',
        'discord.bot_token is missing',
        'discord.approvers[0] must be a Discord id',
        'discord.allowed_user is not a setting. Did you mean allowed_users?',
        'discord.allowed_users is empty',
        'pool.max_sessions must be a whole number, 1 or more',
        'cron.jobs[0].schedule must have five fields',
        'cron.jobs[0].timezone must be an IANA time zone',
        'cron.jobs[0].channel must be a Discord id',
        'temporal.tls.cafile is not a setting. Did you mean ca_file?',
        'Slack is not a setting. Did you mean slack?',
      ].map((start) => expect.stringContaining(start)),
    );
  });

  test("Slack's two tokens, swapped, are noticed", async () => {
    const toml = '[slack]\nbot_token = "xapp-1"\napp_token = "xoxb-1"\nallowed_users = ["U1"]';
    expect(await mistakesIn(toml)).toEqual([
      expect.stringContaining('slack.bot_token holds the app token'),
      expect.stringContaining('slack.app_token holds the bot token'),
    ]);
  });

  test.each([
    ['[discord]\nbot_token = hunter2hunter2', /line 2/],
    ['[discord]\nbot_token = "hunter2hunter2"\nbroken', /line 3/],
    [`${DISCORD}approvers = ["hunter2hunter2"]`, /approvers/],
    ['[discord]\nbot_token = "${hunter2.hunter2}"', /bot_token/],
  ])('a secret is never repeated: %j', async (toml, place) => {
    const error = await load(toml).catch((refusal) => refusal);
    expect(error.message).toMatch(place);
    expect(`${error.message} ${error.cause}`).not.toContain('hunter2');
  });
});
