import * as z from 'zod';
import type { History, LabelEvent, Post, Thread } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { Instant, instantOf, isAfter } from '../../core/time.ts';
import { bodyToKeep } from '../collecting.ts';
import { expectAtLeast, GlobalId, numberIn, RestUser, readPaged, User } from './api.ts';
import type { Details } from './details.ts';
import type { MergeRequest } from './request.ts';

const GitLabNote = z.object({
  id: GlobalId.transform(numberIn),
  /** GitLab wrote it. Nobody can post or edit one of these. */
  system: z.boolean(),
  body: z.string(),
  author: User,
  createdAt: Instant,
  lastEditedAt: Instant.nullable(),
  lastEditedBy: z.object({ username: z.string() }).nullable(),
  discussion: z.object({ id: z.string() }).nullable(),
  /** Null unless it is on the diff. */
  position: z.object({ filePath: z.string() }).nullable(),
  resolvable: z.boolean(),
  resolved: z.boolean(),
  resolvedBy: User,
});
export type GitLabNote = z.infer<typeof GitLabNote>;

/** Oldest first. */
export async function readNotes(details: Details): Promise<GitLabNote[]> {
  const notes = await details.list('notes', 'notes', GitLabNote);
  expectAtLeast('comments', notes.filter(({ system }) => !system).length, details.userNotesCount ?? 0);
  return notes.toSorted((a, b) => a.id - b.id);
}

/** GraphQL drops the milliseconds that REST keeps. This is the latest that one of its times can mean. */
function endOfSecond(at: Instant): Instant {
  return instantOf(Date.parse(at) + 999);
}

/** Each note with the replies to it. */
function discussionsIn(notes: readonly GitLabNote[]): [GitLabNote, ...GitLabNote[]][] {
  const discussions = new Map<string | number, [GitLabNote, ...GitLabNote[]]>();
  for (const note of notes.filter(({ system }) => !system)) {
    const key = note.discussion?.id ?? note.id;
    const earlier = discussions.get(key);
    if (earlier) earlier.push(note);
    else discussions.set(key, [note]);
  }
  return [...discussions.values()];
}

/**
 * Notes on the diff belong to threads, and are nobody's verdict. Of replies, only a reviewer's are kept. A reaction or a
 * resolve moves `lastEditedAt` too, so only an editor shows an edit. GitLab names just the last.
 */
export function commentsOf(notes: readonly GitLabNote[], needs: Needs): Post[] {
  const postOf = ({ author, body, createdAt, lastEditedAt, lastEditedBy: editor }: GitLabNote): Post => ({
    author,
    at: createdAt,
    body: bodyToKeep(author, body, needs),
    editedAt: editor && lastEditedAt,
    otherEditors: editor && editor.username !== author.login ? [editor.username] : [],
  });
  const isReviewers = ({ author }: GitLabNote): boolean => needs.reviewers.has(author.login.toLowerCase());
  return discussionsIn(notes)
    .filter(([{ position }]) => position === null)
    .flatMap(([first, ...replies]) => [
      postOf(first),
      ...replies.filter(isReviewers).map((reply): Post => ({ ...postOf(reply), isReply: true })),
    ]);
}

const RETARGET = /^(changed target branch from|deleted the .* branch\. This merge request now targets) /;

export async function fetchHistory(request: MergeRequest, notes: readonly GitLabNote[]): Promise<History> {
  const [version] = await request.versions();
  const retarget = notes.findLast(({ system, body }) => system && RETARGET.test(body));
  return { headArrivedAt: version.created_at, baseChangedAt: retarget ? endOfSecond(retarget.createdAt) : null };
}

/** A reply to a resolved thread is marked as resolved by its own author, so the first note says who resolved it. */
export function threadsOf(notes: readonly GitLabNote[], { resolvableDiscussionsCount: stated }: Details): Thread[] {
  const threads = discussionsIn(notes.filter(({ resolvable }) => resolvable)).map((thread): Thread => {
    const [{ author, createdAt, position, resolvedBy }] = thread;
    const resolved = thread.every((note) => note.resolved);
    return {
      resolved,
      path: position?.filePath ?? null,
      opened: { by: author, at: endOfSecond(createdAt) },
      resolvedBy: resolved && resolvedBy.id !== null ? resolvedBy : null,
    };
  });
  expectAtLeast('threads', threads.length, stated ?? 0);
  return threads;
}

const Label = z.object({ title: z.string(), updatedAt: Instant });
type Label = z.infer<typeof Label>;

export function readLabels(details: Details): Promise<Label[]> {
  return details.list('labels', 'labels', Label);
}

const LabelEventRow = z.object({
  action: z.enum(['add', 'remove']),
  user: RestUser,
  created_at: Instant,
  /** Null once the label is deleted. */
  label: z.object({ name: z.string() }).nullable(),
});

/** An event shows its label's present name, and a Reporter can rename any label. */
export async function readLabelEvents({ api, path }: MergeRequest, labels: readonly Label[]): Promise<LabelEvent[]> {
  const rows = await readPaged(api, 'label events', `${path}/resource_label_events`, LabelEventRow, { filtered: true });
  return rows.flatMap(({ action, user, created_at: at, label }): LabelEvent | [] => {
    if (!label) return [];
    const isEdited = labels.some(({ title, updatedAt }) => title === label.name && isAfter(endOfSecond(updatedAt), at));
    return { label: label.name, added: action === 'add', by: user, at, ...(isEdited && { editedSince: true }) };
  });
}
