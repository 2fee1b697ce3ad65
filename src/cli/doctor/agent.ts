import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { RequestError } from '@agentclientprotocol/sdk';
import { prepareConfinement } from '../../agents/confinement.ts';
import { Connection } from '../../agents/connection.ts';
import { initialize, newSession } from '../../agents/handshake.ts';
import { prepare } from '../../agents/launch.ts';
import { TIMING, within } from '../../agents/timing.ts';
import type { AgentSettings } from '../../config/agent.ts';
import { SetupError } from '../../config/setup-error.ts';
import { Shell } from '../../workspaces/shell.ts';
import { examine, fail, ok, warn, type Finding, type Patient } from './finding.ts';
import { checkGit } from './git.ts';

const OPEN_MS = 60_000;
const STATUS_MS = 10_000;
/** Prints those of its arguments in which there is something to read. */
const READABLE = 'for file; do if [ -r "$file" ] && [ -s "$file" ]; then echo "$file"; fi; done';

/** Starts the agent as a thread would, and opens a session. It sends no prompt. */
export function checkAgent(agent: AgentSettings, patient: Patient): Promise<Finding[]> {
  const { settings, privateFiles, env, mask, log } = patient;
  return examine(`agent ${agent.name}`, async function* (begin) {
    begin('program');
    await prepare(agent, env);

    const confined = begin('confinement');
    const hidden = { files: privateFiles, folders: [settings.state_dir] };
    const confinement = await prepareConfinement({ agents: [agent], hidden, env, log });
    const shell = new Shell({ agent, confinement, env, mask });
    const secrets = [...privateFiles, join(settings.state_dir, 'signing-key')].filter(existsSync);
    const cwd = agent.working_dir;
    const trial = await shell.run('/bin/sh', ['-c', READABLE, 'sh', ...secrets], { cwd });
    if (trial.code !== 0) {
      throw new SetupError(
        `No command runs in it (${trial.complaint}). Mend that, or set confine = "off".`,
      );
    }
    const described = `It is ${confinement.describe(agent)}`;
    yield trial.output
      ? warn(confined, `${described}.`)
      : ok(confined, `${described}, and could not read the settings or tokens.`);
    yield* confinement.warnings.map((warning) => warn(confined, warning));

    const connection = new Connection(agent, {
      env,
      mask,
      log,
      // Not the pool's mark, by which a start would end this process.
      mark: 'doctor',
      timing: { ...TIMING, open: OPEN_MS },
      stallMs: OPEN_MS,
      unprompted: new Set(),
      confine: (each, launch) => confinement.wrap(each, launch),
    });
    try {
      const handshake = begin('handshake');
      await initialize(connection);
      const { name = 'It', version = '' } = connection.introduction?.agentInfo ?? {};
      yield ok(handshake, `${`${name} ${version}`.trim()} speaks ACP.`);
      const login = begin('login');
      await newSession(connection);
      yield await checkLogin(login, connection);
    } catch (error) {
      throw new SetupError(await connection.explain(error));
    } finally {
      await connection.process.stop();
    }

    yield checkPolicy(begin('permissions'), agent);
    yield* checkGit(begin('git'), shell, agent, patient);
  });
}

/** Some agents open a session with no login. https://agentclientprotocol.com/protocol/schema#auth-status */
async function checkLogin(check: string, { peer, agent }: Connection): Promise<Finding> {
  const status = await within(STATUS_MS, peer.request('auth/status', {})).catch((error) => {
    // Most agents lack the method.
    if (error instanceof RequestError) return undefined;
    throw error;
  });
  if (status?.state === 'authenticated') return ok(check, 'It is logged in.');
  if (status?.state !== 'unauthenticated') {
    return ok(check, 'It opens a session, and asks for no login. Its model was not tried.');
  }
  const how = agent.auth_command ? `Run: ${agent.auth_command}` : 'Log it in on this machine.';
  return fail(check, `It is not logged in. ${how}`);
}

/** The session has opened, so the agent has taken its preset's asking mode. */
function checkPolicy(check: string, { permissions, preset }: AgentSettings): Finding {
  if (permissions === 'allow') {
    return warn(check, 'It may do anything unasked. For buttons, set permissions = "ask".');
  }
  const policy = permissions === 'ask' ? 'gets buttons in the thread' : 'is refused';
  return preset
    ? ok(check, `What it asks for ${policy}. docs/agents.md says what it does unasked.`)
    : warn(check, `What it asks for ${policy}, but no preset makes it ask. See its own settings.`);
}
