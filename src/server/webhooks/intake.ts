// From a request to stored tasks. Nothing here calls a forge.
import type { IncomingMessage } from 'node:http';
import { sha256 } from '../../core/digest.ts';
import type { ForgeName } from '../../core/evidence/evidence.ts';
import type { Site } from '../../forges/site.ts';
import { forgeOf } from '../../forges/table.ts';
import { parseRepoUrl } from '../../forges/urls.ts';
import type { Hint } from '../../forges/webhooks.ts';
import type { Service } from '../service.ts';
import { statusText } from '../store/board.ts';
import { changesAt, noteDelivery, wasDelivered } from '../store/deliveries.ts';
import { type BodyReader, MAX_BODY_MEGABYTES } from './body.ts';

/** Every merge pushes to the default branch. Those of one minute share a sweep. */
const SWEEP_AFTER_PUSH_MS = 60_000;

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
  busy: [503, 'Too many large bodies are arriving at once.'],
} as const;

export type Answer = keyof typeof ANSWERS;

export interface Delivery {
  readonly forge: ForgeName;
  readonly headers: Headers;
  readonly request: IncomingMessage;
}

export async function receive(service: Service, readBody: BodyReader, delivery: Delivery): Promise<Answer> {
  const { settings, store } = service;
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
  const site =
    hints[0]?.about === 'installations'
      ? { forge, baseUrl, repo: '' }
      : attempt(() => parseRepoUrl(dialect.repository.parse(payload), settings.env));
  if (site?.forge !== forge || site.baseUrl !== baseUrl) return 'other-host';

  const id = headers.has(dialect.deliveryHeader) && sha256(`${forge} ${headers.get(dialect.deliveryHeader)}`);
  const isRepeated = id && (await wasDelivered(store, id));
  if (!isRepeated) {
    for (const hint of hints) await wake(service, site, hint);
    // Last, so that a delivery which failed half-way is taken when it comes again.
    if (id) await noteDelivery(store, id);
  }
  await service.flush();
  return isRepeated ? 'repeated' : 'stored';
}

async function wake({ store, owe, settings }: Service, site: Site, hint: Hint): Promise<void> {
  if (hint.about === 'change') return owe({ kind: 'judge', site, number: hint.number });
  if (hint.about === 'group') return owe({ kind: 'group', site, head: hint.head, base: hint.base });
  if (hint.about === 'repository') return owe({ kind: 'sweep', site }, hint.urgent ? 0 : SWEEP_AFTER_PUSH_MS);
  if (hint.about === 'installations') return owe({ kind: 'discover', site });
  const changes = await changesAt(store, site, hint.head);
  // It may be the head of a change that was opened before the server knew the repository.
  if (changes.length === 0) return owe({ kind: 'sweep', site }, settings.sweepMs);
  // The echo of a status that this server set is no news. Any other under its name is read, and put right.
  const echoed = hint.status && statusText(hint.status);
  const expecting = changes.filter(({ status }) => status === echoed).length;
  // A green one must be true of every change that shows it.
  if (expecting >= (hint.status?.state === 'success' ? changes.length : 1)) return;
  for (const { number } of changes) await owe({ kind: 'judge', site, number });
}

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
