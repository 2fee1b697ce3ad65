import { ApplicationFailure, cancellationSignal, cancelled } from '@temporalio/activity';
import {
  ELSEWHERE,
  HOST_LEAVING,
  type HostActivities,
  type PlacementActivities,
} from '../contracts/activities.ts';
import { TurnOrder } from '../contracts/turn.ts';
import type { Host } from '../turns/host.ts';
import { keepAlive } from './heartbeat.ts';

export function hostActivities(host: Host): HostActivities {
  return {
    async runTurn(order) {
      const { id } = TurnOrder.parse(order);
      // If this host dies in a thread's first turn, the heartbeat is all that names its session.
      using _ = keepAlive(() => host.sessionOf(id));
      const signal = cancellationSignal();
      try {
        return await host.attach(order, signal);
      } catch (error) {
        if (!signal.aborted && !host.leaving.aborted) throw error;
        throw ApplicationFailure.create({
          type: HOST_LEAVING,
          message: 'The host let go of this activity',
          category: 'BENIGN',
          details: [host.sessionOf(id)],
        });
      }
    },
    closeSession: (thread) => host.closeSession(thread),
    releaseWorkspace: (thread, project, agent) => host.releaseWorkspace(thread, project, agent),
    budget: (thread, project) => host.accounts.budgetOf(thread, project),
    // This can take minutes, and must not hold up a shutdown.
    inquire: (inquiry) => Promise.race([host.lists.inquire(inquiry), cancelled()]),
    progress: async (turnId) => host.progressOf(turnId),
  };
}

export function placementActivities(host: Host, platforms: string[]): PlacementActivities {
  const { runTurn } = hostActivities(host);
  return {
    async offerHost(platform, evenIfFull) {
      const canServe = !host.isDraining && platforms.includes(platform);
      if (canServe) return host.hasRoom || evenIfFull ? host.name : undefined;
      // Temporal tries again a little later, when another worker may be there to answer.
      if (evenIfFull) throw ApplicationFailure.create({ type: HOST_LEAVING, category: 'BENIGN' });
      return undefined;
    },
    runTurnHere: async (order, name) => (name === host.name ? runTurn(order) : ELSEWHERE),
  };
}
