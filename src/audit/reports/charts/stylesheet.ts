/** All the styles of the HTML report and its pieces, light and dark. */
export const STYLESHEET = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --line: #e1e4e9; --text: #1b2028; --quiet: #5c6674;
  --link: #1558c0; --clean: #4fa99a; --premature: #d1342f; --unknown: #e8a723;
  --clean-text: #136b5d; --premature-text: #b3221e; --unknown-text: #835600; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1217; --card: #181c23; --line: #2b313b; --text: #e4e8ee; --quiet: #98a2b0;
    --link: #7db1ff; --clean: #2f8577; --premature: #f4655f; --unknown: #e9b949;
    --clean-text: #6fd0bf; --premature-text: #ff938e; --unknown-text: #efc562; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; max-width: 1080px; margin: auto; padding: 36px 20px 56px; }
h1, h2, p, ul { margin: 0; }
h1 { font-size: 28px; line-height: 1.3; overflow-wrap: anywhere; }
h2 { font-size: 16px; }
a { color: var(--link); text-decoration: none; }
a:hover, a:focus { text-decoration: underline; }
b { font-weight: 600; }
small { display: block; color: var(--quiet); font-size: 13px; }
code { font: 13px ui-monospace, monospace; }
time { white-space: nowrap; }
.quiet { color: var(--quiet); }
.eyebrow { color: var(--quiet); font-size: 12px; font-weight: 600; letter-spacing: .08em; text-transform: uppercase; }
.clean { --tone: var(--clean); --ink: var(--clean-text); }
.premature { --tone: var(--premature); --ink: var(--premature-text); }
.unknown { --tone: var(--unknown); --ink: var(--unknown-text); }
.card, .notice { padding: 16px 20px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
.notice { border-left: 4px solid var(--tone, var(--link)); overflow-wrap: anywhere; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(200px, 1fr)); gap: 16px; }
.tile h2 { font-size: 14px; text-transform: capitalize; }
.tile strong { font-size: 38px; line-height: 1.25; }
.key::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; background: var(--tone); }
.badge { padding: 2px 8px; border-radius: 10px; background: color-mix(in srgb, var(--tone) 15%, transparent); color: var(--ink); font-size: 12px; font-weight: 600; }
.legend { display: flex; flex-wrap: wrap; gap: 0 16px; margin-bottom: 12px; font-size: 13px; }
.legend > :first-child { margin-right: auto; }
.timeline { padding-left: 36px; }
summary { cursor: pointer; }
summary h2 { display: inline; }
svg { display: block; overflow: visible; }
svg text { fill: var(--quiet); font-size: 12px; font-weight: 400; }
svg rect { fill: var(--tone); }
.grid { stroke: var(--line); shape-rendering: crispEdges; }
.interval { stroke: var(--link); stroke-opacity: .4; stroke-width: 8; stroke-linecap: round; }
.mean { fill: var(--link); stroke: var(--card); stroke-width: 1.5; }
.scrolls { margin-top: 8px; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 16px 7px 0; font-weight: 400; text-align: left; }
thead th { color: var(--quiet); font-size: 12px; font-weight: 600; }
tbody tr { border-top: 1px solid var(--line); }
.name { min-width: 150px; overflow-wrap: anywhere; }
.list td { padding-block: 10px; vertical-align: baseline; }
.list .wide { width: 58%; min-width: 260px; overflow-wrap: anywhere; }
.figures :is(td, th:not(:first-child)) { text-align: right; }
.figures .plot { width: 42%; min-width: 70px; }
.figures .intervals { min-width: 240px; padding-block: 0; }
.figures tr > :last-child { padding-inline: 16px 20px; }
.notes { padding: 0; color: var(--quiet); font-size: 13px; list-style: none; }
.notes b { color: var(--text); }
@media print { .card { break-inside: avoid; } :root { print-color-adjust: exact; } }
`;
