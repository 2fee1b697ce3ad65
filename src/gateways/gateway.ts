import { wait } from '../chat/wait.ts';
import type { Listener, Presence } from '../chat/listener.ts';
import { COMMANDS } from '../commands/catalog.ts';
import type { GatewayServices } from '../commands/command.ts';
import { resumeOpenings } from '../commands/project/opening.ts';
import type { CatchUpMark } from '../contracts/catch-up.ts';
import type { Marks } from '../temporal/marks.ts';
import { Projects } from '../temporal/projects.ts';
import { Intake } from './intake.ts';

/** A coarse tick is enough: a stale mark only means that the next start reads a little more. */
const MARK_TICK_MS = 60_000;
const LAST_SAVE_MS = 1_000;

/** One platform's way in: its listener, joined to the intake, and the mark of how far it has read. */
export async function startGateway(
  listener: Listener,
  marks: Marks,
  services: Omit<GatewayServices, 'projects'>,
): Promise<AsyncDisposable & { presence: Presence }> {
  const { platform, temporal, log } = services;
  const projects = new Projects(temporal, platform);
  const parts = { ...services, projects };
  const [stored] = await Promise.all([marks.load(platform), projects.refresh()]);
  const unfinished = projects.hub.state.openings;
  let saved = stored.mark;
  const saveMark = async (...answered: CatchUpMark['answered']): Promise<void> => {
    const mark = intake.advanceMark();
    if (mark === saved && answered.length === 0) return;
    saved = mark;
    await marks.save(platform, { mark, answered }).catch((error: unknown) => {
      log.warn({ err: error }, 'Could not save the catch-up mark');
    });
  };
  const intake = new Intake(listener, stored, parts, ({ id, at }) => void saveMark({ id, at }));

  await using stack = new AsyncDisposableStack();
  stack.defer(() => Promise.race([saveMark(), wait(LAST_SAVE_MS)]));
  stack.use(listener);
  const presence = await listener.start(intake, COMMANDS);
  stack.use(setInterval(() => void saveMark(), MARK_TICK_MS));
  const stopped = stack.adopt(new AbortController(), (controller) => controller.abort());
  void projects.keepFresh(AbortSignal.any([stopped.signal, temporal.closing]));
  resumeOpenings(parts, unfinished);
  const running = stack.move();
  return { presence, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
