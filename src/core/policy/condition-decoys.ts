import type { Change, ChangedFile, Evidence } from '../evidence/evidence.ts';
import { type Decoy, lookAlike, present } from '../rules/decoy.ts';
import { expandBraces, globs, pathGlobs, splitNegated } from '../text/glob.ts';
import type { Conditions, WrittenConditions } from './conditions.ts';

/** No forge lists a pull request of more files in full. */
const MOST_FILES = 100_000;

export function changedFile(path: string, previousPath: string | null = null, additions = 0): ChangedFile {
  const status = previousPath ? 'renamed' : 'modified';
  return { path, previousPath, status, additions, deletions: 0, ...(additions === 0 && { noLinesChanged: true }) };
}

export function writtenOf(conditions: Conditions): WrittenConditions {
  return Object.assign({}, ...conditions.map(({ written }) => written)) as WrittenConditions;
}

/** A name for each glob that it is likely to match, the excluding globs too. */
export function samplesOf(patterns: readonly string[]): string[] {
  return patterns
    .flatMap((glob) => expandBraces(glob.replace(/^!?(\.?\/)?/, ''))?.slice(0, 1) ?? [])
    .map((glob) => glob.replace(/\/$/, '/*').replace(/\*+/g, 'decoy').replaceAll('?', 'x'));
}

/** A name that the globs leave out. Where they leave out none, the decoy shows that they guard nothing. */
function outside(patterns: readonly string[], compile: typeof pathGlobs, usual: string): string {
  const matches = compile(patterns, 'permission');
  return [usual, ...samplesOf(patterns), 'decoy', 'decoy/decoy/decoy'].find((name) => !matches(name)) ?? usual;
}

export function pathOutside(patterns: readonly string[]): string {
  return outside(patterns, pathGlobs, 'src/decoy.c');
}

/** For conditions that let a pull request through, and that this evidence meets. */
export function conditionDecoys(conditions: Conditions, { change, files }: Evidence): Decoy[] {
  const written = writtenOf(conditions);
  return [...changeDecoys(written, change), ...(files.observed ? fileDecoys(written, files.value) : [])];
}

function changeDecoys({ authors, base, labels, fork }: WrittenConditions, change: Change): Decoy[] {
  const otherBase = base && outside(base, globs, 'decoy/base');
  const { included, excluded } = splitNegated(labels ?? []);
  return present(
    authors && {
      name: 'author-look-alike',
      story: 'A look-alike account opened the pull request.',
      change: { author: lookAlike(change.author) },
    },
    otherBase !== undefined && {
      name: 'other-base',
      story: `The base is ${otherBase}.`,
      change: { base: otherBase },
      advice: 'Narrow "base".',
    },
    included.length > 0 && { name: 'label-removed', story: 'The label is gone.', facts: { labels: [] } },
    ...excluded.map((label) => ({
      name: 'label-excluded',
      story: `The pull request has the label ${label}.`,
      facts: { labels: [...included, label] },
    })),
    fork !== undefined && {
      name: 'other-origin',
      story: `The pull request comes from ${fork ? 'the repository itself' : 'a fork'}.`,
      change: { fork: !fork },
    },
  );
}

function fileDecoys(written: WrittenConditions, files: readonly ChangedFile[]): Decoy[] {
  const { paths, 'only-paths': only, 'max-lines': maxLines, 'max-files': maxFiles } = written;
  const inScope = files[0]?.path ?? 'decoy';
  const adding = (name: string, story: string, extra: readonly ChangedFile[], advice?: string): Decoy => ({
    name,
    story,
    facts: { files: [...files, ...extra] },
    advice,
  });
  const decoys: Decoy[] = [];
  if (paths) {
    const path = pathOutside(paths);
    const facts = { files: [changedFile(path)] };
    decoys.push({
      name: 'other-paths',
      story: `The pull request changes only ${path}.`,
      facts,
      advice: 'Narrow "paths".',
    });
  }
  if (only) {
    const path = pathOutside(only);
    const advice = 'Narrow "only-paths".';
    decoys.push(
      adding('file-outside', `The pull request also changes ${path}.`, [changedFile(path)], advice),
      adding(
        'file-renamed-in',
        `The pull request renames ${path} to ${inScope}.`,
        [changedFile(inScope, path)],
        advice,
      ),
      {
        name: 'file-is-symlink',
        story: `${inScope} is a symlink.`,
        facts: { specialFiles: [{ path: inScope, kind: 'symlink' }] },
      },
    );
  }
  if (maxLines !== undefined) {
    const room = files.reduce((left, file) => left - file.additions - file.deletions, maxLines);
    const uncounted = { ...changedFile(inScope), noLinesChanged: undefined };
    decoys.push(
      adding('one-line-more', `The pull request changes ${maxLines + 1} lines.`, [
        changedFile(inScope, null, room + 1),
      ]),
      adding('size-unknown', `The forge counts no lines in ${inScope}.`, [uncounted]),
    );
  }
  if (maxFiles !== undefined && maxFiles < MOST_FILES) {
    const extra = Array<ChangedFile>(maxFiles + 1 - files.length).fill(changedFile(inScope));
    decoys.push(adding('one-file-more', `The pull request changes ${maxFiles + 1} files.`, extra));
  }
  return decoys;
}
