import * as z from 'zod';
import { defineRule } from '../rule.ts';

export const trackRecord = defineRule({
  kind: 'track-record',
  summary: 'Not available yet.',
  options: z.never(),
  codes: {},
  needs: [],
  assess: (options) => options,
});
