// Score files as people and spreadsheets save them.
import { expect, test } from 'vitest';
import { readScoresFile } from '../../src/features/track-record/scores/file.ts';
import { judgeScores } from './tally.ts';

const CSV = `id,at,passed,cohort,labeller
a,2027-01-02T09:00:00Z,true,vé,human
b,2027-01-13T09:00:00Z,false,vé,model
c,2027-01-14T09:00:00Z,true,vé,model
d,2027-01-15T09:00:00Z,false,v1,human
`;
const [NAMES, ...CELLS] = CSV.trim()
  .split('\n')
  .map((line) => line.split(','));
const LINES = CELLS.map(
  (cells) => `${JSON.stringify(Object.fromEntries(NAMES.map((name, index) => [name, cells[index]])))}\n`,
).join('');
const TIME = /(\d{4})-(\d\d)-(\d\d)T09:00:00Z/g;

const tallyOf = async (scores, content) =>
  (await judgeScores(content, { scores, cohort: 'vé' }, { now: '2027-01-30T00:00:00Z' })).tally;

const BOTH = {
  'as it is': (text) => text,
  'a byte-order mark and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'no last line end': (text) => text.trimEnd(),
  'empty lines': (text) => `\n${text.replaceAll('\n', '\n \n')}`,
  capitals: (text) => text.replace(/\b(at|passed|cohort|true|false|human)\b/g, (word) => word.toUpperCase()),
  'yes and no': (text) => text.replaceAll('true', 'Yes').replaceAll('false', 'no'),
  'another zone': (text) => text.replace(TIME, '$1-$2-$3 10:00+01:00'),
  slashes: (text) => text.replace(TIME, '$1/$2/$3 9:00'),
  'Unix seconds': (text) => text.replace(TIME, (time) => Date.parse(time) / 1000),
  'a decomposed accent in one row': (text) => text.replace(/(false.*)é/, '$1e\u0301'),
  'one l in labeller': (text) => text.replaceAll('labeller', 'labeler'),
};
const TABLES = {
  semicolons: (text) => `sep=;\n${text.replaceAll(',', ';')}`,
  tabs: (text) => text.replaceAll(',', '\t'),
  'a title with a quote in it': (text) => `Scores, "January\n\n${text}`,
  'quotes and padding': (text) => text.replace(/[^,\n]+/g, ' "$&" '),
  'empty rows and a trailing separator': (text) => `${text.replaceAll('\n', ',\n')},,,,,\n`,
  'lone CRs': (text) => text.replaceAll('\n', '\r'),
};

test.each([
  ...Object.entries({ ...BOTH, ...TABLES }).map(([form, save]) => ['s.csv', form, save(CSV)]),
  ...Object.entries(BOTH).map(([form, save]) => ['s.jsonl', form, save(LINES)]),
])('%s with %s', async (name, _, content) => {
  expect(await tallyOf(name, content)).toMatchObject({
    outcomes: { passed: 2, total: 3 },
    byLabeller: { human: { passed: 1, total: 1 }, model: { passed: 1, total: 2 } },
    newest: '2027-01-14T09:00:00.000Z',
    unreadable: { count: 0 },
    leftOut: { otherCohort: 1 },
  });
});

test.each([
  ['s.csv', CSV.replace(TIME, '$3/$2/$1'), 'row 2: "at" is "02/01/2027", not a time written year first'],
  ['s.csv', CSV.replace('01-02', '02-30'), 'row 2: "at" is'],
  ['s.csv', CSV.replace('true', 'WAHR'), 'row 2: "passed" is "WAHR", not true or false'],
  ['s.csv', CSV.replace('false', ''), 'row 3: "passed" is missing'],
  ['s.csv', CSV.replace('human', 'alice'), 'not human or model'],
  ['s.csv', CSV.replace('b,', 'b,2,'), 'row 3 has 6 cells for 5 columns'],
  ['s.jsonl', LINES.slice(0, -9), 'line 4: it is not one JSON object'],
  ['s.jsonl', `[${LINES.trim().replaceAll('\n', ',\n')}]`, 'line 1: it starts a JSON list'],
  ['s.jsonl', LINES.replaceAll('\n', ',\n'), 'line 1: it ends in a comma'],
  ['s.jsonl', LINES.replaceAll('\n', '\r'), 'lone carriage return'],
])('unreadable row %# of %s is counted, with its cause', async (name, content, cause) => {
  expect((await tallyOf(name, content)).unreadable.examples[0]).toContain(cause);
});

test('a no-break space does not take a failure out of its cohort', async () => {
  const content = CSV.replaceAll('vé', 'v 2').replace('false,v 2', 'false,v\u00a02');
  const { tally } = await judgeScores(content, { scores: 's.csv', cohort: 'v 2' }, { now: '2027-01-30T00:00:00Z' });
  expect(tally.outcomes).toEqual({ passed: 2, total: 3 });
});

test.each([
  [CSV.replace('passed', 'result'), 'no header with the columns "at" and "passed"'],
  [Buffer.from(`\uFEFF${CSV}`, 'utf16le'), 'UTF-16'],
  [Buffer.concat([Buffer.from(CSV), Buffer.from('vé,2027-01-16T09:00:00Z,false,vé,human\n', 'latin1')]), 'not UTF-8'],
  [CSV.replace('cohort', 'Passed'), 'two columns named "passed"'],
  [CSV.replace('b,', '"b,'), 'not valid CSV'],
])('table %# is refused whole', async (content, cause) => {
  await expect(tallyOf('s.csv', content)).rejects.toThrow(cause);
});

test.each(['\n', '\r\n', '\r'])('too many lines that end in %j are refused before any row is read', async (end) => {
  const rows = Buffer.from(`1,1${end}`.repeat(100_000));
  async function* chunks() {
    yield Buffer.from(`at,passed${end}`);
    for (let part = 0; part < 50; part++) yield rows;
  }
  const read = readScoresFile('s.csv', chunks(), () => expect.unreachable());
  await expect(read).rejects.toThrow('over 5,000,000 lines');
});
