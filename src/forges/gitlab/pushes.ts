import * as z from 'zod';
import type { Push } from '../pushes.ts';
import { projectPath } from './api.ts';
import type { MergeRequest } from './request.ts';

const Events = z.array(
  z.object({
    author_username: z.string().nullish(),
    push_data: z
      .object({ ref: z.string().nullable(), commit_from: z.string().nullable(), commit_to: z.string().nullable() })
      .nullish(),
  }),
);

/** The branch's pushes among the project's last 100, oldest first. */
export async function fetchPushes({ api, row }: MergeRequest): Promise<Push[]> {
  if (row.source_project_id === null) return [];
  const events = await api.http.get(`${projectPath(row.source_project_id)}/events?action=pushed&per_page=100`, Events);
  return events
    .toReversed()
    .flatMap(({ author_username: by = null, push_data: push }) =>
      push?.ref === row.source_branch ? { by, before: push.commit_from, after: push.commit_to } : [],
    );
}
