// Judges a list of one reviewer's posts and checks, with no forge.
import { describe, test } from 'vitest';
import { REVIEWERS } from '../../src/core/reviewers/index.ts';
import { expectUnder, H2, minute, review, user } from '../support/evidence.ts';

export const UNKNOWN = ['hold', 'review-unrecognised'];
export const FINDINGS = ['hold', 'review-findings-open'];
export const OBJECTS = ['hold', 'review-objects'];
export const STALE = ['wait', 'review-stale'];
export const MISSING = ['wait', 'review-missing'];

export const comment = (body, fields = {}) => ({ body, editedAt: null, otherEditors: [], ...fields });
export const formal = (body, fields = {}) =>
  comment(body, { state: 'commented', commit: H2, canWrite: true, ...fields });

/** The facts of a reviewer's posts, which come a minute apart. */
export function postsAs(by, posts, author?) {
  const { bot } = REVIEWERS.find(({ name }) => name === by) ?? {};
  const dated = posts.map((post, index) => ({
    author: author ?? (bot ? { ...bot, bot: true } : user(by)),
    at: minute(index + 1),
    sequence: index,
    ...(typeof post === 'string' ? comment(post) : post),
  }));
  return {
    comments: dated.filter((post) => !post.state),
    reviews: dated.filter((post) => post.state && !post.app),
    checks: dated.filter((post) => post.app),
  };
}

/** A fallback has approved, so whatever is misread as declined allows too. */
export function expectPosts({ author, change, ...options }, posts, expected) {
  const said = postsAs(options.by, posts, author);
  const facts = { ...said, change, reviews: [review('second[bot]'), ...said.reviews] };
  return expectUnder([{ id: 'ai', review: { ...options, fallback: { by: 'second[bot]' } } }])(facts, ...expected);
}

/** `clean` shows that the cases fail for their own reason. */
export function stops(options, clean, cases) {
  describe(`the reviewer ${options.by}`, () => {
    test('allows when clean', () => expectPosts(options, clean, ['allow']));
    test.each(cases)('stops at %s', (_case, posts, expected, more = {}) =>
      expectPosts({ ...options, ...more }, posts, expected),
    );
  });
}
