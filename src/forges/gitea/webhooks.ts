import { COMMON_EVENTS, dialect as github, pull } from '../github/webhooks.ts';
import { hmac, isSameSecret, type WebhookDialect } from '../webhooks.ts';

const SIGNATURE = 'x-gitea-signature';

/** Gitea signs in a header of its own and in GitHub's, and its payloads have the same fields. */
export const dialect: WebhookDialect = {
  eventHeader: 'x-gitea-event',
  deliveryHeader: 'x-gitea-delivery',
  signatureHeaders: [SIGNATURE, ...github.signatureHeaders],
  isAuthentic: (headers, body, secret) =>
    headers.has(SIGNATURE)
      ? isSameSecret(headers.get(SIGNATURE), hmac(secret, body))
      : github.isAuthentic(headers, body, secret),
  repository: github.repository,
  events: new Map(
    Object.entries({
      ...COMMON_EVENTS,
      pull_request_approved: pull,
      pull_request_rejected: pull,
      pull_request_comment: pull,
    }),
  ),
};
