import { join } from 'node:path';
import type { Environment } from '../../config/variables.ts';

export interface Service {
  /** The bot's name, so that several bots can each have a service. */
  name: string;
  command: string[];
  /** Never a token: the file is no secret. */
  env: Record<string, string>;
  stateDir: string;
  /** How long a shutdown may take. */
  stopSecs: number;
}

/** What one service manager needs. */
export interface Plan {
  file: string;
  text: string;
  steps: { command: string[]; /** What is lost if it fails. */ without?: string }[];
  /** A shell line that shows the log. */
  logs: string[];
  stop: string[];
}

const NOT_STARTED = 'The service is not running';

/** https://www.freedesktop.org/software/systemd/man/latest/systemd.service.html */
export function systemd(service: Service, home: string, env: Environment): Plan {
  const unit = `${serviceName(service)}.service`;
  // systemd reads JSON's escapes, and % starts a specifier even in quotes.
  const literal = (text: string): string => text.replaceAll('%', '%%');
  const quote = (word: string): string => literal(JSON.stringify(word));
  const variables = Object.entries(service.env).map(([name, value]) => quote(`${name}=${value}`));
  const systemctl = (...args: string[]): string[] => ['systemctl', '--user', ...args];
  const text = `[Unit]
Description=longthread (${service.name})

[Service]
Type=exec
# The colon keeps a $ in a path from being read as a variable.
ExecStart=:${service.command.map(quote).join(' ')}
Environment=${variables.join(' ')}
# The console's link is printed, and an agent can read the journal.
StandardOutput=append:${literal(outputFile(service))}
StandardError=journal
Restart=on-failure
RestartSec=10
# longthread stops its agents and its Temporal server itself, in order.
KillMode=mixed
TimeoutStopSec=${service.stopSecs}
# An agent's build that runs out of memory must not take the bot with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
  return {
    file: join(env.XDG_CONFIG_HOME || join(home, '.config'), 'systemd/user', unit),
    text,
    steps: [
      { command: systemctl('daemon-reload'), without: NOT_STARTED },
      { command: systemctl('enable', unit), without: NOT_STARTED },
      { command: systemctl('restart', unit), without: NOT_STARTED },
      {
        command: ['loginctl', 'enable-linger'],
        without: 'The service runs only while you are logged in',
      },
    ],
    logs: ['journalctl', '--user', '--unit', unit],
    stop: systemctl('disable', '--now', unit),
  };
}

/** https://keith.github.io/xcode-man-pages/launchd.plist.5.html */
export function launchd(service: Service, home: string, uid: number): Plan {
  const label = serviceName(service);
  const file = join(home, 'Library/LaunchAgents', `${label}.plist`);
  const log = outputFile(service);
  const string = (text: string): string =>
    `<string>${text.replaceAll(/[&<>]/g, (sign) => `&#${sign.codePointAt(0)};`)}</string>`;
  const variables = Object.entries(service.env).map(
    ([name, value]) => `<key>${name}</key>${string(value)}`,
  );
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key><array>${service.command.map(string).join('')}</array>
  <key>EnvironmentVariables</key><dict>${variables.join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${service.stopSecs}</integer>
  <key>StandardOutPath</key>${string(log)}
  <key>StandardErrorPath</key>${string(log)}
</dict>
</plist>
`;
  const stop = ['launchctl', 'bootout', `gui/${uid}/${label}`];
  return {
    file,
    text,
    // The first fails when there is no earlier one to replace.
    steps: [
      { command: stop },
      { command: ['launchctl', 'bootstrap', `gui/${uid}`, file], without: NOT_STARTED },
    ],
    logs: ['tail', log],
    stop,
  };
}

/** The console's link is printed there, so it lies where no other user or confined agent can read. */
export function outputFile({ stateDir }: Service): string {
  return join(stateDir, 'service.log');
}

function serviceName({ name }: Service): string {
  return name === 'longthread' ? name : `longthread-${name}`;
}
