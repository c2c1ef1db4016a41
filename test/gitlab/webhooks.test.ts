import { expect, test } from 'vitest';
import { dialect as gitlab } from '../../src/forges/gitlab/webhooks.ts';

const sha = 'a'.repeat(40);

test.each([
  ['refs/merge-requests/7/merge', { about: 'change', number: 7 }],
  ['refs/merge-requests/7/train', { about: 'change', number: 7 }],
  ['refs/merge-requests/7/head', { about: 'change', number: 7 }],
  ['refs/merge-requests/99999999999/merge', { about: 'commit', head: sha }],
  ['fix/merge-requests/7/merge', { about: 'commit', head: sha }],
  [undefined, { about: 'commit', head: sha }],
])('a job or pipeline on the ref %s leads to what it tested', (ref, hint) => {
  expect(gitlab.events.get('Job Hook').parse({ sha, ref })).toEqual([hint]);
  expect(gitlab.events.get('Pipeline Hook').parse({ object_attributes: { sha, ref } })).toEqual([hint]);
});
