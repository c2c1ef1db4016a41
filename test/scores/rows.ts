export const ago = (days, now = Date.now()) => new Date(now - days * 86_400_000).toISOString();

/** `total` rows with ids of their own, of which the first `passed` pass. */
export const outcomes = (passed, total, fields = {}, prefix = 'r') =>
  Array.from({ length: total }, (_, index) => ({ id: prefix + index, at: ago(1), passed: index < passed, ...fields }));

export const jsonLines = (rows) =>
  rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`).join('');

export const csv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => `${row}\n`).join('');
