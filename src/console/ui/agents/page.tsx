import './agents.css';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentReport, HostReport } from '../../../contracts/hosts.ts';
import type { AgentsView } from '../../api/wire.ts';
import { counted, moment } from '../design/format.ts';
import { Frame, Result } from '../design/frame.tsx';
import { Empty, Problem } from '../design/states.tsx';
import { useActions, useLive } from '../live.ts';

type Admin = AgentsView['admins'][number];

export function AgentsPage(): VNode {
  const live = useLive<AgentsView>('agents', 5_000);
  const admins = live.data?.admins ?? [];
  // The browser chat comes last, and is the nearest.
  const [picked, pick] = useState(-1);
  const admin = admins.at(picked);
  const recipient = admins.length > 1 && (
    <label class="row small">
      Send login links to
      <select onChange={(event) => pick(event.currentTarget.selectedIndex)}>
        {admins.map((each) => (
          <option key={each.label + each.userId} selected={each === admin}>
            {each.label}: {each.userId}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <Frame title="Agents" live={live} tools={recipient}>
      {({ hosts }) => (
        <>
          {hosts.length === 0 && (
            <Empty icon="chip" title="No worker is running">
              Agents run on workers. Start one with <code>longthread worker</code>.
            </Empty>
          )}
          {hosts.map(({ name, report }) => (
            <section key={name} aria-label={`Host ${name}`}>
              <div class="row spread">
                <h2>Host {name}</h2>
                {report && <Pool {...report.pool} />}
              </div>
              {!report && <Problem>It does not answer. Check that its worker is running.</Problem>}
              {report?.agents.map((agent) => (
                <Agent key={agent.name} {...{ agent, admin }} host={name} onDone={live.refresh} />
              ))}
            </section>
          ))}
          {hosts.length > 0 && !admin && (
            <p class="muted small">
              A login link is sent as a DM. To log in from here, list yourself in{' '}
              <code>admin_users</code>.
            </p>
          )}
          {hosts.length > 1 && (
            <p class="muted small">A login runs on whichever host takes it first, and names it.</p>
          )}
        </>
      )}
    </Frame>
  );
}

function Pool({ size, sessions, busy, waiting, spares }: HostReport['pool']): VNode {
  return (
    <p class="row pool muted">
      <meter aria-label="Pool use" value={sessions} max={size} />
      {sessions} of {size} places · {busy} busy · {waiting} waiting · {counted(spares, 'spare')}
    </p>
  );
}

function Agent(props: {
  agent: AgentReport;
  host: string;
  admin: Admin | undefined;
  onDone: () => void;
}): VNode {
  const { agent, host, admin } = props;
  const { name, check, isInstalled, install } = agent;
  const actions = useActions(props.onDone);
  const button = (label: string, path: string, body: object | undefined): VNode => (
    <button
      class="button"
      disabled={!body || !isInstalled || actions.isBusy}
      onClick={() => actions.send(path, { ...body, agent: name })}
    >
      {label}
    </button>
  );
  const verdict = check?.problem ? 'Opened no session' : 'Opened a session';
  const facts = {
    Command: <code>{agent.command}</code>,
    Login: check ? `${verdict}, ${moment(check.at)}` : 'Not checked yet',
    Permissions: agent.permissions,
    Confinement: agent.confinement,
  };
  return (
    <article class="agent card" aria-label={name}>
      <div class="row spread">
        <div class="row">
          <h3>{name}</h3>
          <span class={`badge ${isInstalled ? 'accent' : 'warning'}`}>
            {isInstalled ? 'Installed' : 'Not installed'}
          </span>
        </div>
        <div class="row">
          {button('Check login', 'agents', { kind: 'check', host })}
          {button('Log in', 'agents/login', admin)}
          {button('Restart', 'agents', { kind: 'restart', host })}
        </div>
      </div>
      <dl class="facts">
        {Object.entries(facts).map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {!isInstalled && install && (
        <p>
          Install it on this host with <code>{install}</code>
        </p>
      )}
      <Problem>{check?.problem}</Problem>
      <Result of={actions} />
    </article>
  );
}
