import * as z from 'zod';
import { defineRule } from '../rule.ts';

export const transition = defineRule({
  kind: 'transition',
  summary: 'Not available yet.',
  options: z.never(),
  codes: {},
  needs: [],
  assess: (options) => options,
});
