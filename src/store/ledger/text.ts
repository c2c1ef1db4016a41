import { type AliasedRawBuilder, sql } from 'kysely';
import type { Session } from './backend.ts';

// libsql cuts text at a NUL, which would hide an edit, and aborts the process at a byte that is not UTF-8.
// So stored text is selected with `textColumn`, as bytes, and each row goes through `decoded`.

export function textColumn<Name extends string>(
  { dialect }: Pick<Session, 'dialect'>,
  column: string,
  name: Name,
): AliasedRawBuilder<string, Name> {
  const reference = sql.ref(column);
  return (dialect === 'sqlite' ? sql<string>`cast(${reference} as blob)` : sql<string>`${reference}`).as(name);
}

export function decoded<Row extends object>(row: Row): Row {
  const values = row as Record<string, unknown>;
  for (const [column, value] of Object.entries(values))
    if (value instanceof ArrayBuffer) values[column] = Buffer.from(value).toString();
  return row;
}
