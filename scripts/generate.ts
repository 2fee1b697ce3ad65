// `node scripts/generate.ts` writes the files that are made from others. It needs helm on PATH.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { PRESETS } from '../src/config/presets.ts';
import { ROOT } from './packages.ts';

const HEADER = '# Made by scripts/generate.ts.\n';

const EXAMPLE = {
  agents: {
    kiro: {
      discord: { botToken: 'YOUR_BOT_TOKEN', allowedChannels: ['YOUR_CHANNEL_ID'] },
      signingKey: { value: 'unused-in-the-output' },
    },
  },
};

/** The content of each file, by its path. */
export async function generate(): Promise<Record<string, string>> {
  const presets = Object.entries(PRESETS).map(([name, { commands, login }]) => [
    name,
    { commands, login },
  ]);
  const files = { 'helm/presets.yaml': HEADER + stringify(Object.fromEntries(presets)) };
  const manifests = ['configmap', 'deployment', 'pvc', 'secret'].map(async (name) => {
    const args = ['template', 'longthread', 'helm', '-f', '-', '-s', `templates/${name}.yaml`];
    const { stdout } = await execa('helm', args, { cwd: ROOT, input: JSON.stringify(EXAMPLE) });
    return [
      `k8s/${name}.yaml`,
      `${HEADER}${withPlaceholders(stdout).replaceAll(/ +$/gm, '').trim()}\n`,
    ];
  });
  return { ...files, ...Object.fromEntries(await Promise.all(manifests)) };
}

/** Either placeholder stops the start with a clear message: the key's is too short to be taken. */
function withPlaceholders(manifest: string): string {
  if (!/^kind: Secret$/m.test(manifest)) return manifest;
  return manifest
    .replaceAll(/^data:$/gm, 'stringData:')
    .replace(/(?<=bot-token: ).*/, '"" # your bot\'s token')
    .replace(/(?<=signing-key: ).*/, 'change-me # make one with: openssl rand -hex 32');
}

if (import.meta.main) {
  for (const [path, content] of Object.entries(await generate())) {
    await writeFile(join(ROOT, path), content);
  }
}
