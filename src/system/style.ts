import { styleText } from 'node:util';

export type Tone = 'red' | 'green' | 'yellow' | 'magenta' | 'cyan' | 'dim' | 'bold';

export type Style = (tone: Tone, text: string) => string;

export const PLAIN: Style = (_tone, text) => text;

export const COLOURED: Style = (tone, text) => styleText(tone, text, { validateStream: false });

/** Rows as lines, with every column but the last padded to one width. Style cells after aligning them. */
export function alignColumns(rows: readonly (readonly string[])[]): string[][] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return rows.map((row) =>
    row.map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell)),
  );
}
