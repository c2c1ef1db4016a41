import * as z from 'zod';
import { failed, passed } from '../result.ts';
import { listOf } from '../text/phrases.ts';
import { defineRule } from './rule.ts';

export const threads = defineRule({
  kind: 'threads',
  summary: 'Every review thread is resolved, outdated ones too.',
  options: z.strictObject({}),
  codes: { 'threads-open': 'A review thread is unresolved.' },
  needs: ['threads'],
  assess(_options, { threads }) {
    const open = threads.filter((thread) => !thread.resolved);
    if (open.length === 0) return passed('Every review thread is resolved.');
    const paths = [...new Set(open.flatMap((thread) => thread.path ?? []))];
    const where = paths.length > 0 ? `, in ${listOf(paths)}` : '';
    return failed('threads-open', `Unresolved review threads: ${open.length}${where}.`, 'Address and resolve them.');
  },
  decoys: (_options, { threads }) => [
    {
      name: 'thread-open',
      story: 'A review thread is unresolved.',
      facts: { threads: [...threads, { resolved: false, path: null }] },
    },
  ],
});
