import { countOf } from '../text/phrases.ts';
import { highestCount, splitOpening, withoutOpeningQuote } from './markers.ts';
import { clean, hasFindings, isReview, type Reviewer, unrecognised } from './reviewer.ts';
import { sampleReview } from './sample.ts';

const FOUND = /found (\d{1,6}) (?:new )?potential (?:issue|bug)/g;
/** Findings that the repository's settings keep off the pull request. */
const FLAGS = /\b(\d{1,6}) (?:new )?flags?\b/g;
const NOTHING_FOUND = /^(?:#{1,4} )?(?:[^\w\s>]{1,4} )?\*{0,2}Devin Review\*{0,2}: No Issues Found\b/;
const SUPERSEDED = /\*\*(?:This report is out of date|Newer findings are available)/;

export const devin: Reviewer = {
  name: 'devin',
  title: 'Devin Review',
  bot: { login: 'devin-ai-integration[bot]', id: 158243242 },
  verdictsIn: ['review'],
  // Devin's coding agent comments under the same account.
  readsComments: false,
  incremental: true,
  thresholds: [],
  configPaths: ['**/{AGENTS,CLAUDE,REVIEW}.md', '**/.{devin,cognition}/**'],
  askAgain: 'Comment: /devin review',
  sample: ({ findings }) =>
    sampleReview(findings > 0 ? `Devin Review found ${findings} potential issues.` : 'Devin Review: No Issues Found'),
  read(post) {
    if (!isReview(post) || post.body.trim() === '') return null;
    const { body, commit } = post;
    const count = highestCount(body, FOUND);
    if (count > 0) return hasFindings(`found ${countOf(count, 'potential issue')}`, commit);
    const flags = highestCount(body, FLAGS);
    if (flags > 0) return hasFindings(`raised ${countOf(flags, 'flag')}, which only its own site shows`, commit);
    if (!NOTHING_FOUND.test(splitOpening(withoutOpeningQuote(body)).rest))
      return unrecognised('posted a review in an unknown form', commit);
    return SUPERSEDED.test(body)
      ? { verdict: 'withdrawn', commit, said: 'marked its review as superseded' }
      : clean('found no issue', commit);
  },
};
