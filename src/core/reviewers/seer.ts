import { clean, declined, hasFindings, type Reviewer, running } from './reviewer.ts';

const CHECK = 'Seer Code Review';

export const seer: Reviewer = {
  name: 'seer',
  title: 'Seer',
  bot: { login: 'sentry[bot]', id: 39604003 },
  verdictsIn: ['check'],
  outputOf: 'sentry',
  readsComments: false,
  ignoresText: true,
  incremental: true,
  thresholds: [],
  // It is set up in Sentry.
  configPaths: [],
  askAgain: 'Comment: @sentry review',
  sample: ({ findings }) => ({ check: { name: CHECK, state: findings > 0 ? 'neutral' : 'success' } }),
  read: () => null,
  readCheck({ name, state, detail }, { head }) {
    if (name !== CHECK) return null;
    if (state === 'running') return running(head);
    if (state === 'success') return clean('found no error', head);
    return state === 'neutral'
      ? hasFindings('ended its check as neutral, as it does when it has findings', head)
      : declined(`did not review (${detail})`, head);
  },
};
