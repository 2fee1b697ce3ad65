import { join } from 'node:path';
import { ROOT } from '../scripts/packages.ts';
import { Longthread } from '../test/support/longthread.ts';
import { Rival } from './rival.ts';

/** longthread as its package ships it. `dist/` must have been built. */
export class Installed extends Rival {
  readonly #folder: Longthread;

  constructor(settings: object) {
    const folder = new Longthread(settings);
    super({
      args: [join(ROOT, 'dist/cli.js'), 'start', '--config', folder.configFile],
      home: folder.home,
      env: { TEMPORAL_CLI: process.env.TEMPORAL_CLI },
      ready: /^Ready\.$/m,
    });
    this.#folder = folder;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    await this.#folder[Symbol.asyncDispose]();
  }
}
