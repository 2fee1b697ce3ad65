import { type Logger as SlackLogger, LogLevel, type webApi } from '@slack/bolt';
import type { Logger } from 'pino';

export const CALL_TIMEOUT_MS = 15_000;

/** By default the library repeats a failed call for half an hour, which can double a post. */
export function clientOptions(apiUrl: string): webApi.WebClientOptions {
  return {
    slackApiUrl: apiUrl,
    timeout: CALL_TIMEOUT_MS,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
  };
}

/** The library's own debug lines hold whole messages and the socket's ticket, so they are dropped. */
export function libraryLogger(log: Logger, token: string): SlackLogger {
  const drop = (): void => undefined;
  const keep = (...parts: unknown[]): void =>
    log.debug(`Slack library: ${parts.join(' ').replaceAll(token, '[token]')}`);
  return {
    debug: drop,
    info: keep,
    warn: keep,
    error: keep,
    getLevel: () => LogLevel.INFO,
    setLevel: drop,
    setName: drop,
  };
}
