// npm runs this after every install in a checkout, and it is the only step that an install from a
// git URL runs: https://docs.npmjs.com/cli/using-npm/scripts#life-cycle-scripts
import { hasDevPackages, INSTALLING } from './packages.ts';

const isPacking = ['pack', 'publish'].includes(process.env.npm_command ?? '');
if (!process.env[INSTALLING] && (isPacking || hasDevPackages())) await import('./build.ts');
