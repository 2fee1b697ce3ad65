import { expect, test } from '@jest/globals';
import { EventUrls } from '../../src/tools/event-url.ts';
import { describeNeeding } from '../support/programs.ts';
import { render } from './chart.ts';
import { settingsOf } from './settings.ts';

const discord = { botToken: 'token', allowedChannels: ['1234567890123456789'] };
const url = 'https://bot.example.com';
const ingress = { enabled: true, tlsSecret: 'certificate' };
const eventsFrom = [{ namespaceSelector: { matchLabels: { team: 'ingress' } } }];
const bot = (events, values = {}) => ({ discord, events, ...values });

/** The workloads whose pods have these labels. */
function selected(release, labels) {
  return release.names.filter((name) => {
    const has = release.get(name).spec?.template?.metadata.labels ?? {};
    return Object.entries(labels).every(([key, value]) => has[key] === value);
  });
}

/** A URL as the pods of this workload would hand it out. */
async function handedOut(release, workload) {
  const { containers, volumes } = release.pod(workload);
  const config = release.get(`ConfigMap/${volumes[0].configMap.name}`).data['config.toml'];
  const { http, temporal } = await settingsOf(config, release.environment(containers[0]));
  const wait = { thread: { platform: 'discord', id: '1' }, waitId: 'a' };
  return new EventUrls(http.public_url, temporal.signing_key).of(wait);
}

/** Each address that an Ingress passes on, and where to. */
function routes(release, name) {
  return release
    .get(`Ingress/${name}`)
    .spec.rules.flatMap(({ host, http }) =>
      http.paths.map(({ path, pathType, backend }) => [host + path, pathType, backend.service]),
    );
}

describeNeeding(['helm'], "the chart's way in for events", () => {
  test.each([
    ['the one pod', '', 'Deployment/team-kiro', 'Deployment/team-kiro'],
    [
      'the gateway',
      'temporal:7233',
      'Deployment/team-kiro-gateway',
      'StatefulSet/team-kiro-worker',
    ],
  ])('leads /events/ alone to %s, through the network policy', async (_, address, taker, maker) => {
    const release = await render({
      agents: { kiro: bot({ url, ingress }) },
      temporal: { address },
      networkPolicy: { enabled: true, eventsFrom },
    });
    const made = await handedOut(release, maker);
    expect(made).toMatch(`${url}/events/discord/`);
    expect(await handedOut(release, taker)).toBe(made);

    const { metadata, spec: service } = release.get('Service/team-kiro-events');
    const [port] = service.ports;
    expect(routes(release, 'team-kiro-events')).toEqual([
      ['bot.example.com/events/', 'Prefix', { name: metadata.name, port: { name: port.name } }],
    ]);
    expect(release.get('Ingress/team-kiro-events').spec.tls).toEqual([
      { hosts: ['bot.example.com'], secretName: 'certificate' },
    ]);
    expect(selected(release, service.selector)).toEqual([taker]);
    expect(release.pod(taker).containers[0].ports[0].name).toBe(port.targetPort);

    const policy = release.get('NetworkPolicy/team-kiro-events').spec;
    expect(selected(release, policy.podSelector.matchLabels)).toEqual([taker]);
    expect(policy.ingress).toEqual([{ ports: [{ port: port.targetPort }], from: eventsFrom }]);
    expect(release.get('NetworkPolicy/team-kiro').spec.ingress).toBeUndefined();
  });

  test('is for each bot to choose: under a path, inside the cluster, or not at all', async () => {
    const release = await render({
      agents: {
        path: bot({ url: 'http://example.com:8080/path/', ingress: { enabled: true } }),
        inside: bot({ url: 'http://team-inside-events.bots.svc' }),
        closed: { discord },
      },
    });
    expect(release.names.filter((name) => /^(Service|Ingress|Network)/.test(name))).toEqual([
      'Service/team-inside-events',
      'Service/team-path-events',
      'Ingress/team-path-events',
    ]);
    expect(await handedOut(release, 'Deployment/team-path')).toMatch(':8080/path/events/discord/');
    expect(routes(release, 'team-path-events')[0][0]).toBe('example.com/path/events/');
    expect(release.get('Ingress/team-path-events').spec.tls).toBeUndefined();
  });

  test.each([
    ['an Ingress with no address', { kiro: bot({ ingress }) }, 'Set agents.kiro.events.url'],
    ['an address with no scheme', { kiro: bot({ url: 'bot.example.com' }) }, 'https?://'],
    ['two bots at one address', { a: bot({ url }), b: bot({ url: `${url}/` }) }, `as ${url}/b`],
    [
      'two addresses for one bot',
      { kiro: bot({ url }, { configToml: 'http.public_url = "https://example.com"' }) },
      'remove the second',
    ],
    [
      'a policy that lets no event in',
      { kiro: bot({ url }, { networkPolicy: { enabled: true } }) },
      'networkPolicy.eventsFrom',
    ],
  ])('refuses %s, with the fix', async (_, agents, advice) => {
    await expect(render({ agents })).rejects.toThrow(advice);
  });
});
