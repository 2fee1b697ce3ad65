// Half of the scripted agent's start goes to stripping its types, and the tests start hundreds.
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';

enableCompileCache(join(import.meta.dirname, '../../node_modules/.cache/scripted-agent'));
await import('./scripted-agent.ts');
