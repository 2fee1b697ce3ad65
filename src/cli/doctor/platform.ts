import type { GUIDES } from '../../gateways/platforms.ts';
import { examine, fail, ok, warn, type Finding, type Patient } from './finding.ts';

export function checkPlatform(
  platform: (typeof GUIDES)[number],
  { settings, log }: Patient,
): Promise<Finding[]> {
  return examine(platform.name, async function* (begin) {
    const section = settings[platform.name];
    if (!section) return;
    const guide = await platform.load();
    await using directory = guide.open(section, log);
    for (const { key } of guide.tokens) yield ok(begin(key), await directory.checkToken(key));

    const app = begin('app');
    const lacks = await directory.checkApp();
    yield* lacks.map((lack) => warn(app, lack));
    if (lacks.length === 0) yield ok(app, 'It has the intents and scopes that it needs.');

    const channels = begin('channels');
    const { places, warnings } = await directory.presence();
    yield* warnings.map((warning) => fail(channels, warning));
    if (warnings.length === 0) yield ok(channels, `It listens in ${places.join(', ')}.`);
  });
}
