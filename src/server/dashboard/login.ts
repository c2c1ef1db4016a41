// One shared token. No address or proxy header ever stands in for it.
import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { hmac, isSameSecret } from '../../forges/webhooks.ts';

const COOKIE = 'headlock';
const SESSION_SECONDS = 12 * 3600;

/** The cookie proves the token without holding it, and dies when the token is changed. */
function sessionUntil(token: string, end: number): string {
  return `${end}.${hmac(token, `session ${end}`)}`;
}

export function isLoggedIn(context: Context, token: string): boolean {
  const bearer = /^Bearer (.+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
  if (bearer) return isSameSecret(bearer, token);
  const cookie = getCookie(context, COOKIE) ?? '';
  const end = Number.parseInt(cookie, 10);
  return end > Date.now() && isSameSecret(cookie, sessionUntil(token, end));
}

/** `Lax`, so that the link in a status opens its page with no second login. */
export function logIn(context: Context, token: string, secure: boolean): void {
  const session = sessionUntil(token, Date.now() + SESSION_SECONDS * 1000);
  setCookie(context, COOKIE, session, { httpOnly: true, sameSite: 'Lax', secure, maxAge: SESSION_SECONDS });
}
