// The charts are SVG with widths in percent, so that they fit any page with no script and no inline style.
import { html } from 'hono/html';

export type Html = ReturnType<typeof html>;

export function percentOf(value: number): string {
  return `${Number(value.toFixed(2))}%`;
}

export function table(kind: 'list' | 'figures', headings: readonly (string | Html)[], rows: readonly Html[]): Html {
  const head = headings.map((heading) => html`<th scope="col">${heading}</th>`);
  return html`<div class="scrolls"><table class="${kind}"><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>`;
}
