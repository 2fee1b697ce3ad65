import { isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { HttpSettings } from '../config/settings.ts';
import { isSession } from './login.ts';

export function strictHeaders(): MiddlewareHandler {
  return secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: ["'none'"],
      scriptSrc: ["'self'"],
      styleSrc: ["'self'"],
      imgSrc: ["'self'", 'blob:'],
      connectSrc: ["'self'"],
      baseUri: ["'none'"],
      formAction: ["'none'"],
      frameAncestors: ["'none'"],
      // No string can become HTML, even by a mistake of ours.
      requireTrustedTypesFor: ["'script'"],
    },
    xFrameOptions: 'DENY',
    // That is for whoever owns the domain and its certificate to decide.
    strictTransportSecurity: false,
  });
}

/** Refuses other sites: those that point their own name at us (DNS rebinding), and those that call. */
export function ownSiteOnly({ host, public_url }: HttpSettings): MiddlewareHandler {
  const publicUrl = URL.parse(public_url ?? '');
  const names = ['localhost', host.toLowerCase(), publicUrl?.hostname];
  return async (c, next) => {
    const asked = new URL(c.req.url);
    // An address cannot be rebound. Any port is fine, so that a tunnel works.
    if (!isIP(asked.hostname.replaceAll(/[[\]]/g, '')) && !names.includes(asked.hostname)) {
      const message = 'The console does not go by this name. Set [http] public_url to its address.';
      throw new HTTPException(403, { message });
    }
    const origin = c.req.header('Origin');
    if (origin !== undefined && origin !== asked.origin && origin !== publicUrl?.origin) {
      const message =
        'Only the console’s own pages may call it. Behind a proxy, set [http] public_url.';
      throw new HTTPException(403, { message });
    }
    await next();
  };
}

/**
 * The session comes in a header. A cookie would also go to every other port of this host, where an
 * agent can listen: https://www.rfc-editor.org/rfc/rfc6265#section-8.5
 */
export function loggedIn(signingKey: string): MiddlewareHandler {
  return async (c, next) => {
    const session = c.req.header('Authorization')?.replace(/^Bearer /, '') ?? '';
    if (!isSession(signingKey, session)) {
      throw new HTTPException(401, { message: 'Open the link that longthread prints at start.' });
    }
    c.header('Cache-Control', 'no-store');
    await next();
  };
}

export function atMost(megabytes: number): MiddlewareHandler {
  const limit = bodyLimit({
    maxSize: megabytes * 2 ** 20,
    onError: () => {
      throw new HTTPException(413, { message: `That is over the limit of ${megabytes} MB.` });
    },
  });
  return (c, next) => {
    // `bodyLimit` copies a request of unknown length, which fails for the Node adapter's stand-in.
    const { url, method, headers, body, signal } = c.req.raw;
    c.req.raw = new Request(url, { method, headers, body, signal, duplex: 'half' });
    return limit(c, next);
  };
}
