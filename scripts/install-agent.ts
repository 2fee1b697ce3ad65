// `node scripts/install-agent.ts PRESET` installs an agent for the image, in its makers' own way.
import { execFileSync } from 'node:child_process';
import { PRESETS } from '../src/config/presets.ts';

const name = process.argv[2] ?? '';
const preset = PRESETS[name];
if (preset) {
  const script = `${preset.install}\ncommand -v ${preset.command}`;
  execFileSync('bash', ['-euxo', 'pipefail', '-c', script], { stdio: 'inherit' });
} else if (name !== 'none') {
  console.error(`AGENT is "${name}". Use one of: ${Object.keys(PRESETS).join(', ')}, none.`);
  process.exitCode = 1;
}
