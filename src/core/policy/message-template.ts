// A grant's template for the commit message.
import * as z from 'zod';
import { listOf } from '../text/phrases.ts';

const FIELDS = ['title', 'body', 'number', 'url', 'author', 'branch', 'base', 'head', 'grant'] as const;
const PLACEHOLDER = /\{([\w-]+)\}/g;

export type MessageFields = Readonly<Record<(typeof FIELDS)[number], string>>;

function isField(name: string): name is keyof MessageFields {
  return FIELDS.some((field) => field === name);
}

const FIELD_LIST = listOf(
  FIELDS.map((field) => `{${field}}`),
  FIELDS.length,
);

export const MessageTemplate = z
  .string()
  .trim()
  .min(1)
  .max(4000)
  .superRefine((template, context) => {
    for (const [placeholder, name = ''] of template.matchAll(PLACEHOLDER))
      if (!isField(name))
        context.addIssue({ code: 'custom', message: `${placeholder} is not a field\nThe fields are ${FIELD_LIST}.` });
  })
  .describe(`The commit's message, whose first line is its title. It can use ${FIELD_LIST}.`);

/** One pass, so that braces in a field's value stay text. */
export function fillTemplate(template: string, fields: MessageFields): string {
  return template.replace(PLACEHOLDER, (placeholder, name: string) => (isField(name) ? fields[name] : placeholder));
}
