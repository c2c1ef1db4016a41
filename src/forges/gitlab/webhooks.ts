import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { ChangeNumber, type WebhookDialect, type Hint, hmac, isSameSecret, Push, pushHints } from '../webhooks.ts';

const [TOKEN, SIGNATURE] = ['x-gitlab-token', 'webhook-signature'] as const;

const Request = z.object({ iid: ChangeNumber });

function aboutRequest(request: z.infer<typeof Request> | null | undefined): Hint[] {
  return request ? [{ about: 'change', number: request.iid }] : [];
}

const Project = z.object({
  web_url: z.string(),
  id: z.int().positive().optional(),
  default_branch: z.string().nullish(),
});

const Run = z.object({ sha: Sha, ref: z.string().nullish() });

/** A merged-results or train pipeline runs on a commit that is not a merge request's head, but its ref has the number. */
function aboutRun({ sha, ref }: z.infer<typeof Run>): Hint[] {
  const number = ChangeNumber.safeParse(Number(/^refs\/merge-requests\/(\d+)\/\w+$/.exec(ref ?? '')?.[1]));
  return [number.success ? { about: 'change', number: number.data } : { about: 'commit', head: sha }];
}

const EVENTS: Readonly<Record<string, z.ZodType<Hint[]>>> = {
  'Merge Request Hook': z.object({ object_attributes: Request }).transform((it) => aboutRequest(it.object_attributes)),
  'Note Hook': z.object({ merge_request: Request.nullish() }).transform((it) => aboutRequest(it.merge_request)),
  'Pipeline Hook': z
    .object({ object_attributes: Run, merge_request: Request.nullish() })
    .transform((it) => (it.merge_request ? aboutRequest(it.merge_request) : aboutRun(it.object_attributes))),
  'Job Hook': Run.transform(aboutRun),
  'Push Hook': Push.extend({ project: z.object({ default_branch: z.string().nullable() }) }).transform((it) =>
    pushHints(it, it.project.default_branch ?? ''),
  ),
};

export const dialect: WebhookDialect = {
  eventHeader: 'x-gitlab-event',
  deliveryHeader: 'idempotency-key',
  signatureHeaders: [TOKEN, SIGNATURE],
  isAuthentic(headers, body, secret) {
    if (isSameSecret(headers.get(TOKEN), secret)) return true;
    const key = Buffer.from(/^whsec_(.*)$/.exec(secret)?.[1] ?? '', 'base64');
    const prefix = Buffer.from(`${headers.get('webhook-id')}.${headers.get('webhook-timestamp')}.`);
    const expected = `v1,${hmac(key, Buffer.concat([prefix, body]), 'base64')}`;
    return key.length > 0 && (headers.get(SIGNATURE) ?? '').split(' ', 5).some((one) => isSameSecret(one, expected));
  },
  repository: z
    .object({ project: Project })
    .transform(({ project: it }) => ({ url: it.web_url, id: it.id, defaultBranch: it.default_branch })),
  events: new Map(Object.entries(EVENTS)),
};
