import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { SERVER_FLAGS } from '../../src/temporal/server-flags.ts';
import { describeNeeding } from '../support/programs.ts';
import { ROOT } from './chart.ts';
import { composeConfig } from './compose.ts';
import { settingsOf } from './settings.ts';

const KEYS = ['LONGTHREAD_SIGNING_KEY=a-secret-signing-key', 'POSTGRES_PASSWORD=a-secret-password'];
const IDS = ['1234567890123456789', '1234567890123456781'];

async function workerSettings(...lines) {
  const { configs, services } = await composeConfig([...KEYS, ...lines]);
  expect(configs.settings.content).not.toContain('a-secret');
  return settingsOf(configs.settings.content, services.worker.environment);
}

describeNeeding(['docker-compose'], 'Compose', () => {
  test('needs only a .env, in which a token turns its platform on', async () => {
    const discord = await workerSettings(
      'DISCORD_BOT_TOKEN=a-secret-token',
      `DISCORD_ALLOWED_USERS=${IDS.join(', ')}`,
    );
    expect(discord.discord).toMatchObject({ bot_token: 'a-secret-token', allowed_users: IDS });
    expect(discord.slack).toBeUndefined();
    expect(discord.http.console).toBe(false);

    const slack = await workerSettings(
      'SLACK_BOT_TOKEN=xoxb-a-secret',
      'SLACK_APP_TOKEN=xapp-a-secret',
      `SLACK_ALLOWED_USERS='"U01", "U02"'`,
      'AGENT=claude',
    );
    expect(slack).toMatchObject({
      slack: { allowed_users: ['U01', 'U02'] },
      default_agent: 'claude',
    });
    expect(slack.discord).toBeUndefined();
  });

  test('says how to make a key that is missing', async () => {
    await expect(composeConfig([])).rejects.toThrow('openssl rand -hex 32');
  });

  test('pins its images, publishes on loopback only, and keeps the agent from the database', async () => {
    const { services } = await composeConfig(KEYS);
    for (const { image, ports = [] } of Object.values(services)) {
      if (image) expect(image).toMatch(/:\d+\.\d+/);
      for (const port of ports) expect(port.host_ip).toBe('127.0.0.1');
    }
    const version = (service) => services[service].image.split(':')[1];
    expect(version('temporal-schema')).toBe(version('temporal'));
    expect(Object.keys(services.postgres.networks)).toEqual(['database']);
    expect(Object.keys(services.worker.networks)).toEqual(['default']);
    expect(JSON.stringify(services.worker)).not.toContain('a-secret-password');
  });

  test('tunes its server as the embedded one is tuned', () => {
    const file = parse(readFileSync(join(ROOT, 'deploy/compose/dynamic-config.yaml'), 'utf8'));
    expect(Object.entries(file).map(([key, [{ value }]]) => `${key}=${value}`)).toEqual(
      SERVER_FLAGS.filter((_, index) => SERVER_FLAGS[index - 1] === '--dynamic-config-value'),
    );
  });
});
