/** Logs in with the printed link, as the page does, and gives a `fetch` for the console's API. */
export async function logIn(link: string) {
  const { origin, hash } = new URL(link);
  const body = JSON.stringify({ token: hash.replace('#token=', '') });
  const login = await fetch(`${origin}/api/login`, { method: 'POST', body });
  if (!login.ok) throw new Error(`The login failed with ${login.status}.`);
  const { session } = (await login.json()) as { session: string };
  return (path: string, init: RequestInit = {}) =>
    fetch(`${origin}/api/${path}`, {
      ...init,
      headers: { Authorization: `Bearer ${session}`, ...(init.headers as object) },
    });
}
export type ConsoleApi = Awaited<ReturnType<typeof logIn>>;

/** The body of `POST /api/chat/messages`. */
export function messageForm(fields: Record<string, string | undefined>, files: File[] = []) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields))
    if (value !== undefined) form.set(name, value);
  for (const file of files) form.append('file', file);
  return form;
}
