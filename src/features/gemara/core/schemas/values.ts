import * as z from 'zod';
import { Instant } from '../../../../core/time.ts';

export const Text = z.string();
export const OptionalText = Text.optional();

/** Gemara has next to no empty lists: a key is left out, or it has an entry. */
export function someOf<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item).min(1, 'The list is empty\nAdd an entry, or remove the key if it is optional.');
}

export const Texts = someOf(Text);

export const Datetime = Text.refine(
  (text) => /T\d\d:\d\d:\d\d/.test(text) && Instant.safeParse(text).success,
  'Expected a date and a time with seconds and a zone\nWrite it like 2026-01-31T09:00:00Z.',
);

export const Email = Text.regex(
  /^[\w.%+-]+@[a-z\d.-]+\.[a-z]{2,}$/i,
  'Expected an email address\nWrite it like team@example.com.',
);

// Only ASCII white space counts in CUE, so \S would refuse addresses that Gemara allows.
export const WebAddress = Text.regex(
  /^https?:\/\/[^ \t\n\f\r]+$/,
  'Expected a web address\nStart it with https:// or http://, and write a space as %20.',
);

export const DocumentAddress = Text.regex(
  /^(https?|file):\/\/[^ \t\n\f\r]+$/,
  'Expected the address of a document\nStart it with https://, http:// or file://, and write a space as %20.',
);

export const Digest = Text.regex(
  /^[a-z\d]+([+._-][a-z\d]+)*:[\w=-]+$/,
  'Expected a digest\nWrite the algorithm in lower case, a colon and the value, like sha256:9f86d081.',
);

export const AssessmentResult = z.enum(['Not Run', 'Passed', 'Failed', 'Needs Review', 'Not Applicable', 'Unknown']);
export type AssessmentResult = z.infer<typeof AssessmentResult>;
