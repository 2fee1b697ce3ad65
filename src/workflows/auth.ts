import {
  CancellationScope,
  defineQuery,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { plain } from '../chat/post.ts';
import type { ChatActivities } from '../contracts/activities.ts';
import {
  LOGIN_INPUT_SIGNAL,
  LOGIN_INPUTS_QUERY,
  LoginInput,
  LoginRequest,
  type AuthActivities,
} from '../contracts/auth.ts';

/** For ending the command and saying so, once its time is up. */
const WIND_DOWN_MS = 30_000;

const chat = proxyActivities<ChatActivities>({
  scheduleToCloseTimeout: '5m',
  heartbeatTimeout: '3s',
});

/** Logs an agent in. There is one id for each agent, so only one login runs at a time. */
export async function auth(given: LoginRequest): Promise<void> {
  const request = LoginRequest.parse(given);
  const inputs: LoginInput[] = [];
  setHandler(defineSignal<[unknown]>(LOGIN_INPUT_SIGNAL), (payload) => {
    const input = LoginInput.safeParse(payload).data;
    if (input) inputs.push(input);
  });
  setHandler(defineQuery(LOGIN_INPUTS_QUERY), () => inputs);

  const { logIn } = proxyActivities<AuthActivities>({
    scheduleToCloseTimeout: request.totalMs + WIND_DOWN_MS,
    heartbeatTimeout: '10s',
    // A second try would send a link that nobody asked for.
    retry: { maximumAttempts: 1 },
  });
  try {
    await logIn(request);
  } catch (error) {
    const notice = `❌ The login of ${request.agent} was interrupted, perhaps by a restart. Send /auth to start again.`;
    await CancellationScope.nonCancellable(() =>
      chat.post(request.dm, `auth:${workflowInfo().runId}`, plain(notice)),
    );
    throw error;
  }
}
