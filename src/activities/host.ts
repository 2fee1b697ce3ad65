import { ApplicationFailure, cancellationSignal } from '@temporalio/activity';
import {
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
      const cancelled = cancellationSignal();
      try {
        return await host.attach(order, cancelled);
      } catch (error) {
        if (!cancelled.aborted && !host.leaving.aborted) throw error;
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
    budget: (thread) => host.accounts.budgetOf(thread),
    inquire: (inquiry) => host.lists.inquire(inquiry),
    progress: async (turnId) => host.progressOf(turnId),
  };
}

export function placementActivities(host: Host): PlacementActivities {
  return {
    async offerHost(evenIfFull) {
      if (!host.isDraining) return host.hasRoom || evenIfFull ? host.name : undefined;
      // Temporal tries again a little later, when another worker may be there to answer.
      if (evenIfFull) throw ApplicationFailure.create({ type: HOST_LEAVING, category: 'BENIGN' });
      return undefined;
    },
  };
}
