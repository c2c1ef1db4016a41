import { asItLooks } from '../../../core/text/encoding.ts';
import { listOf, truncated } from '../../../core/text/phrases.ts';
import { append, cyclesIn, type Graph } from './cycles.ts';
import type { NoteFinding, NoteLocation } from './finding.ts';
import type { Fact } from './front-matter.ts';
import type { MemoryNote, Vault } from './notes.ts';
import { folded, type Targets } from './resolve.ts';

export interface Invariants {
  /** The findings against each, by the name that a policy can require. */
  readonly findings: Readonly<Record<string, readonly NoteFinding[]>>;
  /** The notes that are neither retired nor superseded. */
  readonly live: readonly MemoryNote[];
}

export function checkInvariants({ notes, targets }: Vault): Invariants {
  const successors = successorsOf(notes, targets);
  const live = notes.filter(({ path, isRetired }) => !isRetired && !successors.has(path));
  const findings = {
    'front-matter-parses': notes.flatMap(({ fault }) => fault ?? []),
    'ids-unique': duplicateIds(notes),
    'links-resolve': notes.flatMap((note) => brokenLinks(note, targets)),
    'no-supersession-cycle': supersessionCycles(notes, successors),
    'no-contradiction': contradictions(live),
  };
  return { findings, live };
}

function duplicateIds(notes: readonly MemoryNote[]): NoteFinding[] {
  const owners = new Map<string, string>();
  return notes.flatMap(({ id, path }): NoteFinding[] => {
    if (!id) return [];
    const key = folded(id.value);
    const owner = owners.get(key) ?? path;
    owners.set(key, owner);
    const message = `The id ${quoted(id.value)} is also that of ${owner}. Change one.`;
    return owner === path ? [] : [{ path, line: id.line, code: 'duplicate-id', message, key, detail: path }];
  });
}

function brokenLinks({ path, links, supersedes, supersededBy }: MemoryNote, targets: Targets): NoteFinding[] {
  return [...supersedes, ...supersededBy, ...links]
    .filter((link) => targets.resolve(link, path) === 'nowhere')
    .map(({ target, line }) => {
      const message = `No note or file matches ${quoted(target)}.`;
      return { path, line, code: 'broken-link', message, key: `${path}\0${target}` };
    });
}

/** For each superseded note, the notes that take its place. */
function successorsOf(notes: readonly MemoryNote[], targets: Targets): Graph {
  const successors = new Map<string, string[]>();
  for (const { path, supersedes, supersededBy } of notes) {
    const pathsOf = (links: MemoryNote['links']): string[] =>
      links
        .map((link) => targets.resolve(link, path))
        .flatMap((found) => (typeof found === 'string' ? [] : found.path));
    for (const older of pathsOf(supersedes)) append(successors, older, path);
    for (const newer of pathsOf(supersededBy)) append(successors, path, newer);
  }
  return successors;
}

function supersessionCycles(notes: readonly MemoryNote[], successors: Graph): NoteFinding[] {
  const lines = new Map<string, number>();
  for (const { path, supersedes, supersededBy } of notes) {
    const link = supersedes[0] ?? supersededBy[0];
    if (link) lines.set(path, link.line);
  }
  return cyclesIn(successors).map((cycle) => {
    const path = cycle.sort().find((member) => lines.has(member)) ?? '';
    const message = `Supersession runs in a cycle through ${listOf(cycle)}.`;
    return { path, line: lines.get(path) ?? 1, code: 'supersession-cycle', message, key: path, detail: cycle.join() };
  });
}

function contradictions(live: readonly MemoryNote[]): NoteFinding[] {
  const firstClaims = new Map<string, Fact & NoteLocation>();
  const findings: NoteFinding[] = [];
  for (const { path, facts } of live)
    for (const { name, value, line } of facts) {
      const key = folded(name);
      const first = firstClaims.get(key);
      if (!first) firstClaims.set(key, { name, value, path, line });
      else if (meaningOf(first.value) !== meaningOf(value)) {
        const message = `${name} is ${quoted(value)} here, but ${quoted(first.value)} at ${first.path}:${first.line}. Correct one, or let one note supersede the other.`;
        findings.push({ path, line, code: 'contradiction', message, key, detail: `${first.value}\0${path}\0${value}` });
      }
    }
  return findings;
}

/** YAML spells true and false in three ways. */
function meaningOf(value: string): string {
  return /^(true|false)$/i.test(value) ? value.toLowerCase() : asItLooks(value);
}

function quoted(text: string): string {
  return `"${truncated(text, 80)}"`;
}
