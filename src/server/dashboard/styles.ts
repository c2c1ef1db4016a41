import { STYLESHEET } from '../../audit/reports/charts/stylesheet.ts';

/** The audit report's styles, and what the dashboard adds to them. */
export const STYLES = `${STYLESHEET}
.allow, .passed, .success, .approved, .merged, .queued { --tone: var(--clean); --ink: var(--clean-text); }
.hold, .failed, .failure, .changes-requested, .dequeued { --tone: var(--premature); --ink: var(--premature-text); }
.wait, .pending, .running { --tone: var(--unknown); --ink: var(--unknown-text); }
:where(.badge), .discarded .badge { --tone: var(--quiet); --ink: var(--quiet); }
.bar { border-bottom: 1px solid var(--line); background: var(--card); }
nav { display: flex; gap: clamp(12px, 3vw, 24px); align-items: baseline; max-width: 1080px; margin: auto; padding: 0 20px; }
nav b { margin-right: auto; padding-block: 12px; font-size: 17px; }
nav a { padding-block: 13px; border-bottom: 2px solid transparent; color: var(--quiet); font-size: 14px; }
nav a[aria-current=page] { border-color: var(--link); color: var(--text); }
main { padding-top: 28px; overflow-wrap: anywhere; }
main table { overflow-wrap: normal; }
h1 { font-size: 24px; }
.facts { margin-top: 6px; }
a.tile { color: inherit; text-decoration: none; }
a.tile:hover, a.tile[aria-current=true] { border-color: var(--tone); }
.verdicts { grid-template-columns: repeat(3, minmax(0, 1fr)); }
.flush { padding-block: 4px; }
.rows { margin-top: 8px; padding: 0; list-style: none; }
.flush .rows { margin: 0; }
.rows li { display: grid; grid-template-columns: minmax(84px, min-content) minmax(0, 1fr) auto; gap: 0 12px; align-items: baseline; padding-block: 10px; border-top: 1px solid var(--line); font-size: 14px; }
.flush li:first-child { border: 0; }
.rows .badge { text-align: center; padding-inline: 6px; overflow-wrap: normal; }
.rows time { color: var(--quiet); font-size: 13px; font-variant-numeric: tabular-nums; }
.rows small a { color: inherit; text-decoration: underline; text-decoration-color: var(--line); }
.tree b { margin-right: 6px; }
.title { font-size: 15px; font-weight: 600; }
.more { display: block; padding-block: 10px; border-top: 1px solid var(--line); font-size: 14px; text-align: center; }
.tree li:not(.depth-0) { margin-left: calc(var(--depth) * var(--indent, 36px)); padding: 5px 0 5px 12px; border-top: 0; border-left: 2px solid var(--line); }
.tree li:not(.depth-0) + .depth-0 { margin-top: 10px; }
.depth-1 { --depth: 1; } .depth-2 { --depth: 2; } .depth-3 { --depth: 3; } .depth-4 { --depth: 4; }
.login { display: grid; gap: 12px; width: min(100%, 380px); margin: 8vh auto; padding: 24px; }
input, button { padding: 8px 12px; border: 1px solid var(--quiet); border-radius: 6px; background: var(--page); color: inherit; font: inherit; }
button { border: 0; background: var(--link); color: var(--card); font-weight: 600; cursor: pointer; }
@media (max-width: 600px) {
  main, nav { padding-inline: 12px; }
  .card, .notice { padding-inline: 12px; }
  .verdicts { gap: 8px; }
  .verdicts small { display: none; }
  .rows li { grid-template-columns: minmax(72px, min-content) minmax(0, 1fr); gap: 0 10px; }
  .rows time { grid-column: 2; }
  .tree { --indent: 10px; }
  .figures :is(.name, .plot) { min-width: 72px; }
  .figures:has(.intervals) tr > :nth-child(n+2):nth-child(-n+5) { display: none; }
  .figures .intervals { min-width: 160px; }
  .figures text { font-size: 10px; }
}
`;
