import { ChatError } from '../chat/chat.ts';
import { plain } from '../chat/post.ts';
import { LOGIN_BUTTONS, LOGIN_LIMITS } from '../contracts/auth.ts';
import { Logins, type AdminInput } from '../temporal/logins.ts';
import type { Action, Answer, Call, Feature } from './command.ts';

const FOR_ADMINS = { role: 'admin', worksInAnyDm: true } as const;

/** Logging an agent in from chat. */
export const AUTH: Feature = {
  commands: [
    {
      name: 'auth',
      description: 'Log an agent in. For admins, in a DM.',
      options: [{ name: 'agent', description: 'Which agent, if not the default', type: 'text' }],
      ...FOR_ADMINS,
      run: start,
    },
  ],
  buttons: {
    [LOGIN_BUTTONS.code]: (words) => loginButton(words, words[2] === 'pick' ? pick : paste),
    [LOGIN_BUTTONS.cancel]: (words) => loginButton(words, (send) => send({ kind: 'cancel' })),
  },
};

async function start(call: Call): Promise<Answer | undefined> {
  const { place, input, settings, sender, chat, temporal, signingKey } = call;
  const { totalMs, linkMs } = LOGIN_LIMITS;
  if (!place.isDirect) return plain('/auth works only in a DM with me. Please send it there.');
  const agent = input.agent?.trim() || settings.default_agent;
  if (!Object.hasOwn(settings.agents, agent)) {
    return plain(`I have no such agent. Choose from: ${Object.keys(settings.agents).join(', ')}.`);
  }
  if (Date.now() - call.at > totalMs) {
    return plain('I was away when you sent /auth. Send it again to log in now.');
  }

  let dm;
  try {
    dm = await chat.direct(sender.id);
  } catch (error) {
    if (error instanceof ChatError) return plain(`I cannot send you a DM. ${error.message}`);
    throw error;
  }
  switch (await new Logins(temporal, signingKey).start({ agent, dm, totalMs, linkMs }, call)) {
    case 'started':
      return plain(`Starting the login of ${agent}. The link follows in our DM.`);
    case 'busy':
      return plain(`A login of ${agent} is already in progress. Wait for it to end.`);
    case 'stale':
      return plain(`The login of ${agent} that was in progress has ended. /auth starts another.`);
    case 'repeat':
      return undefined;
  }
}

type Send = (input: AdminInput) => Promise<Answer | undefined>;

function loginButton(
  [agent = '', runId = '']: string[],
  act: (send: Send, value: string) => Promise<Answer | undefined>,
): Action {
  return {
    ...FOR_ADMINS,
    run({ temporal, signingKey, input: { value = '' } }) {
      const send: Send = async (input) => {
        const isRunning = await new Logins(temporal, signingKey).send({ agent, runId }, input);
        if (!isRunning) return plain('That login is over. Send /auth to start another.');
        return plain(input.kind === 'cancel' ? 'Cancelling the login.' : 'Passing that on.');
      };
      return act(send, value);
    },
  };
}

function pick(send: Send, value: string): Promise<Answer | undefined> {
  return send({ kind: 'pick', value });
}

async function paste(send: Send, value: string): Promise<Answer | undefined> {
  const code = value.trim();
  const most = LOGIN_LIMITS.codeCharacters;
  // A terminal would take a control character as a key, such as Enter or Ctrl-C.
  if (code && code.length <= most && !/\p{Cc}/u.test(code)) return send({ kind: 'code', code });
  return plain(`A code is one line of at most ${most} characters. Please paste it again.`);
}
