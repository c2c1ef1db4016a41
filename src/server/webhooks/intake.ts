// From a request to stored tasks. Nothing here calls a forge.
import type { IncomingMessage } from 'node:http';
import { sha256 } from '../../core/digest.ts';
import type { ForgeName } from '../../core/evidence/evidence.ts';
import { forgeOf } from '../../forges/table.ts';
import { parseRepoUrl } from '../../forges/urls.ts';
import type { Service } from '../service.ts';
import { noteDelivery, wasDelivered } from '../store/deliveries.ts';
import { type BodyReader, MAX_BODY_MEGABYTES } from './body.ts';
import { wake } from './wake.ts';

/** The forge shows each answer's text beside the delivery. */
export const ANSWERS = {
  stored: [202, 'Stored.'],
  repeated: [200, 'This delivery is stored already.'],
  ignored: [200, 'Ignored: this event cannot change a verdict.'],
  malformed: [400, "The body is not this event's JSON. Set the webhook's content type to application/json."],
  'cut-short': [400, 'The body did not arrive whole.'],
  unsigned: [401, "The signature is missing or wrong. Set the webhook's secret to HEADLOCK_WEBHOOK_SECRET."],
  'no-forge': [404, 'The server has no credential for this forge.'],
  'too-large': [413, `The body is over ${MAX_BODY_MEGABYTES} MB. The next sweep reads what it was about.`],
  'other-host': [422, 'The repository is not on the host that the server is set up for.'],
  'not-stored': [503, 'The store cannot be written. The server acts on this event, but a restart would lose it.'],
  busy: [503, 'Too many large bodies are arriving at once.'],
} as const;

export type Answer = keyof typeof ANSWERS;

export interface Delivery {
  readonly forge: ForgeName;
  readonly headers: Headers;
  readonly request: IncomingMessage;
}

export async function receive(service: Service, readBody: BodyReader, delivery: Delivery): Promise<Answer> {
  const { settings, store, health } = service;
  const { forge, headers, request } = delivery;
  const { dialect } = await forgeOf(delivery).loadWebhooks();
  if (!dialect.signatureHeaders.some((name) => headers.has(name))) return 'unsigned';
  const body = await readBody(request);
  if (typeof body === 'string') return body;
  if (!dialect.isAuthentic(headers, body, settings.webhookSecret)) return 'unsigned';
  const baseUrl = service.access.hosts.get(forge);
  if (!baseUrl) return 'no-forge';

  const event = dialect.events.get(headers.get(dialect.eventHeader) ?? '');
  if (!event) return 'ignored';
  const payload = attempt((): unknown => JSON.parse(body.toString()));
  const hints = payload === undefined ? undefined : event.safeParse(payload).data;
  if (!hints) return 'malformed';
  if (hints.length === 0) return 'ignored';
  const named = dialect.repository.safeParse(payload).data;
  const site =
    hints[0]?.about === 'installations'
      ? { forge, baseUrl, repo: '' }
      : named && attempt(() => parseRepoUrl(named.url, settings.env));
  if (site?.forge !== forge || site.baseUrl !== baseUrl) return 'other-host';

  const id = headers.has(dialect.deliveryHeader) && sha256(`${forge} ${headers.get(dialect.deliveryHeader)}`);
  const isRepeated = id && (await health.attempt(() => wasDelivered(store, id)));
  if (!isRepeated) {
    await wake(service, { site, repoId: named?.id?.toString(), defaultBranch: named?.defaultBranch }, hints);
    // Last, so that a delivery which failed half-way is taken when it comes again.
    if (id && health.isWritable()) await health.attempt(() => noteDelivery(store, id));
  }
  await health.attempt(service.flush);
  return isRepeated ? 'repeated' : health.isWritable() ? 'stored' : 'not-stored';
}

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
