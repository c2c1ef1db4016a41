import * as z from 'zod';
import { Email, OptionalText, someOf, Text, WebAddress } from './values.ts';

const Contact = z.strictObject({
  name: Text,
  affiliation: OptionalText,
  email: Email.optional(),
  social: OptionalText,
});

const entity = {
  id: Text,
  name: Text,
  type: z.enum(['Human', 'Software', 'Software Assisted']),
  version: OptionalText,
  description: OptionalText,
  uri: WebAddress.optional(),
};

export const Actor = z.strictObject({ ...entity, contact: Contact.optional() });

export const Resource = z.strictObject({ ...entity, environment: OptionalText, owner: Contact.optional() });

const Contacts = someOf(Contact);

export const Raci = z.strictObject({
  responsible: Contacts,
  accountable: Contacts,
  consulted: Contacts.optional(),
  informed: Contacts.optional(),
});
