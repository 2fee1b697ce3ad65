// Unlike a cookie, localStorage belongs to one port.
const SESSION = 'longthread.session';

/** Fired on `window` when the server no longer takes the session. */
export const LOGGED_OUT = 'longthread:logged-out';

export interface About {
  bot: string;
  apis: string[];
}

interface Options {
  method?: string;
  /** A form is sent as it is, and anything else as JSON. */
  body?: object;
  signal?: AbortSignal;
}

/** Calls `/api/<path>`. It rejects with an error whose message is fit to show. */
export async function call(
  path: string,
  { method, body, signal }: Options = {},
): Promise<Response> {
  const response = await fetch(`api/${path}`, {
    method: method ?? (body ? 'POST' : 'GET'),
    headers: { Authorization: `Bearer ${localStorage.getItem(SESSION)}` },
    body: body instanceof FormData ? body : JSON.stringify(body),
    signal,
  }).catch((cause: unknown) => {
    throw new Error('longthread does not answer. Check that it is running.', { cause });
  });
  if (response.ok) return response;
  if (response.status === 401 && path !== 'login') logOut();
  const isOurs = response.headers.get('Content-Type')?.includes('json');
  const refusal = isOurs ? ((await response.json()) as { error: string }) : undefined;
  throw new Error(refusal?.error ?? 'longthread is not ready. Try again in a moment.');
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await call(path, { signal })).json() as Promise<T>;
}

export function hasSession(): boolean {
  return localStorage.getItem(SESSION) !== null;
}

export async function logIn(token: string): Promise<void> {
  const response = await call('login', { body: { token } });
  localStorage.setItem(SESSION, ((await response.json()) as { session: string }).session);
}

export function logOut(): void {
  localStorage.removeItem(SESSION);
  dispatchEvent(new Event(LOGGED_OUT));
}
