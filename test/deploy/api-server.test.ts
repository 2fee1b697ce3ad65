import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { describeNeeding } from '../support/programs.ts';
import { startApiServer } from './api-server.ts';

jest.setTimeout(180_000);

const discord = { botToken: 'token', allowedChannels: ['1234567890123456789'] };

describeNeeding(['helm', 'kubectl', 'kube-apiserver', 'etcd'], 'in a restricted namespace', () => {
  let api;
  beforeAll(async () => {
    api = await startApiServer();
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    const items = [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'bots', labels } },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'bot' } },
    ];
    await api.kubectl('create -f -', { apiVersion: 'v1', kind: 'List', items });
  });
  afterAll(() => api?.[Symbol.asyncDispose]());

  const get = async (name) => JSON.parse(await api.kubectl(`get ${name} -o json`));

  /** The level is enforced on pods alone, so this asks for the pod that a controller would. */
  async function admit(workload) {
    const { template, volumeClaimTemplates = [] } = (await get(workload)).spec;
    for (const { metadata } of volumeClaimTemplates) {
      template.spec.volumes.push({ ...metadata, persistentVolumeClaim: { claimName: 'claim' } });
    }
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'pod' }, spec: template.spec };
    return api.kubectl('create --dry-run=server -f -', pod);
  }

  test('one pod is admitted, and its volumes and key outlast upgrade and uninstall', async () => {
    const values = { agents: { kiro: { discord, configToml: 'catch_up_ask_after = "2h"' } } };
    const notes = await api.helm('install one helm -f -', values);
    expect(notes).toContain("as-agent sh -c 'kiro-cli login --use-device-flow'");
    expect(await admit('deployment/one-kiro')).toContain('created');
    const kept = async () => {
      const { items } = await get('secret/one-kiro-signing-key pvc/one-kiro pvc/one-kiro-temporal');
      return items.map(({ metadata, data }) => [metadata.uid, metadata.deletionTimestamp, data]);
    };
    const atFirst = await kept();

    await api.helm('upgrade one helm --reuse-values --set agents.kiro.pool.warm=0');
    const { data } = await get('configmap/one-kiro');
    expect(data['config.toml']).toMatch(/"2h"[^]*\[discord][^]*warm = 0/);
    expect(await kept()).toEqual(atFirst);

    await api.helm('uninstall one');
    await expect(get('secret/one-kiro')).rejects.toThrow('NotFound');
    await api.helm('install one helm -f -', values);
    expect(await kept()).toEqual(atFirst);
  });

  test('a gateway and workers are admitted with every option, and can be scaled', async () => {
    const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
    const claude = {
      discord,
      slack: { enabled: true, botToken: 'xoxb-1', appToken: 'xapp-1', allowedChannels: ['C01'] },
      workers: 2,
      events: {
        url: 'https://example.com/claude',
        ingress: { enabled: true, className: 'traefik', annotations: { a: 'b' }, tlsSecret: 'tls' },
      },
      configToml: 'http.console = true',
      env: { DEPTH: 1 },
      envFrom: [{ secretRef: { name: 'keys' } }],
      agentsMd: '  Be brief.\n---\n{{ not a template }}',
      persistence: { storageClass: 'fast' },
      resources: { limits: { memory: '1Gi' } },
      podLabels: { team: 'a' },
      tolerations: [{ operator: 'Exists' }],
      extraInitContainers: [{ name: 'clone', image: 'git', securityContext }],
      extraContainers: [{ name: 'proxy', image: 'proxy', securityContext }],
      extraVolumes: [{ name: 'cache', emptyDir: {} }],
      extraVolumeMounts: [{ name: 'cache', mountPath: '/cache' }],
    };
    const peers = [{ podSelector: {} }];
    const notes = await api.helm('install many helm -f -', {
      agents: { claude },
      temporal: { address: 'temporal:7233', apiKey: 'key', tls: { clientSecret: 'tls' } },
      networkPolicy: { enabled: true, ingressFrom: peers, eventsFrom: peers },
      serviceAccountName: 'bot',
      imagePullSecrets: [{ name: 'registry' }],
    });
    await api.helm('upgrade many helm --reuse-values --set agents.claude.workers=3');

    expect(await admit('deployment/many-claude-gateway')).toContain('created');
    expect(await admit('statefulset/many-claude-worker')).toContain('created');
    expect((await get('statefulset/many-claude-worker')).spec.replicas).toBe(3);
    expect((await get('configmap/many-claude')).data['AGENTS.md']).toBe(claude.agentsMd);
    expect((await get('networkpolicy/many-claude')).spec.egress[1].ports[0].port).toBe(7233);
    expect((await get('ingress/many-claude-events')).spec.ingressClassName).toBe('traefik');
    expect(notes).toContain('port-forward deployment/many-claude-gateway 8420');
  });

  test('the plain manifests are admitted', async () => {
    await api.kubectl('apply -f k8s');
    expect(await admit('deployment/longthread-kiro')).toContain('created');
  });

  test('a pod that runs as root is not', async () => {
    const podSecurityContext = { runAsNonRoot: false, runAsUser: 0 };
    await api.helm('install root helm -f -', { agents: { kiro: { discord } }, podSecurityContext });
    await expect(admit('deployment/root-kiro')).rejects.toThrow('violates PodSecurity');
  });
});
