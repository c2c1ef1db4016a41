// A reviewer's body quotes the author's code and commit titles, and those can imitate any marker.

/** The body without its code and quoted lines. An unclosed fence hides the rest. */
export function ownWords(body: string): string {
  let fence: string | null = null;
  const kept: string[] = [];
  for (const line of body.split(/\r?\n/)) {
    const [, marks = '', rest = ''] = /^\s{0,12}(`{3,}|~{3,})(.*)/s.exec(line) ?? [];
    if (fence !== null) {
      if (marks.startsWith(fence) && rest.trim() === '') fence = null;
    } else if (marks && !rest.includes('`')) fence = marks;
    else if (!/^\s{0,12}>/.test(line)) kept.push(line.replace(/(`{1,3})[^`]{1,2000}\1/g, '…'));
  }
  return kept.join('\n');
}

/** The distinct texts that the global pattern's first group captures. */
export function captures(body: string, pattern: RegExp): string[] {
  return [...new Set([...body.matchAll(pattern)].map(([, captured = '']) => captured))];
}

/** What the marker holds, if the reviewer wrote it and no other value of it stands anywhere in the body. */
export function soleMarker(body: string, pattern: RegExp): string | undefined {
  return captures(body, pattern).length === 1 ? captures(ownWords(body), pattern)[0] : undefined;
}

/** The value of a marker's JSON, or undefined if it is not JSON. */
export function markerJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
