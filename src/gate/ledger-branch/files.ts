// What the ledger's branch holds: a file of entries for each commit, and a signed checkpoint of the last entry.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HeadlockError } from '../../core/errors.ts';
import { instantOf } from '../../core/time.ts';
import { CHECKPOINT } from '../../store/ledger/checkpoint.ts';
import type { Row } from '../../store/ledger/entry.ts';
import { exportLines, readExport, UnreadableLine } from '../../store/ledger/export.ts';
import type { Snapshot } from '../../store/ledger/verify.ts';
import { type ChainHead, GENESIS } from '../../store/signing/chain.ts';
import { envelopeText, signStatement, verifyStatement } from '../../store/signing/envelope.ts';
import type { PublicKey, SigningKey } from '../../store/signing/keys.ts';
import type { Subject } from '../../store/signing/statement.ts';
import type { Clone, Tip } from './clone.ts';

const CHECKPOINT_FILE = 'checkpoint.json';
const ENTRIES = 'entries';

/** Named by its last entry, a thousand to a folder. */
function fileOf(seq: number): string {
  return `${ENTRIES}/${String(seq)
    .padStart(9, '0')
    .replace(/\d{3}$/, '/$&')}.jsonl`;
}

/** The checkpoint names the commit that it follows, so that nobody can commit an older one again. */
export async function signedFiles(added: Snapshot, parent: string, key: SigningKey): Promise<Record<string, string>> {
  const { seq, hash } = added.head;
  let entries = '';
  for await (const line of exportLines(added)) entries += line;
  const subjects: Subject[] = [
    { name: 'ledger', digest: { sha256: hash } },
    { name: 'parent', digest: { gitCommit: parent } },
  ];
  const checkpoint = signStatement(CHECKPOINT, subjects, { seq, hash, at: instantOf(Date.now()) }, key);
  return { [fileOf(seq)]: entries, [CHECKPOINT_FILE]: envelopeText(checkpoint) };
}

/** Others may be able to push to the branch, so only what a trusted key has signed counts. */
export function readSignedHead(clone: Clone, { parent }: Tip, keys: readonly PublicKey[]): ChainHead {
  const path = join(clone.folder, CHECKPOINT_FILE);
  if (parent === null && readdirSync(clone.folder).every((name) => name === '.git')) return GENESIS;
  if (!existsSync(path)) throw untrusted(clone, 'it has no checkpoint');
  const verified = verifyStatement(CHECKPOINT, readFileSync(path, 'utf8'), keys);
  if (!verified.ok) throw untrusted(clone, `its checkpoint ${verified.reason}`);
  const { subject, predicate } = verified.statement;
  if (!subject.some(({ digest }) => digest.gitCommit === parent))
    throw untrusted(clone, "its last commit is not the writer's");
  return { seq: predicate.seq, hash: predicate.hash };
}

/** The entries after one head, up to another. */
export async function* readRows(clone: Clone, after: ChainHead, upTo: ChainHead): AsyncGenerator<Row> {
  if (upTo.seq <= after.seq) return;
  const names = readdirSync(join(clone.folder, ENTRIES), { recursive: true, encoding: 'utf8' })
    .map((name) => `${ENTRIES}/${name}`)
    .filter((name) => name.endsWith('.jsonl') && name > fileOf(after.seq) && name <= fileOf(upTo.seq));
  for (const name of names.toSorted()) {
    try {
      const { rows } = await readExport(linesIn(join(clone.folder, name)), name);
      for await (const row of rows) if (row.seq > after.seq) yield row;
    } catch (error) {
      throw error instanceof UnreadableLine ? untrusted(clone, `${name} is damaged`) : error;
    }
  }
}

async function* linesIn(path: string): AsyncGenerator<string> {
  yield* readFileSync(path, 'utf8').split('\n');
}

function untrusted({ branch }: Clone, fault: string): HeadlockError {
  return new HeadlockError(
    `The ledger's branch ${branch} cannot be trusted: ${fault}.`,
    "Use the key that signed it. If someone else pushed to it, reset it to the writer's last commit.",
  );
}
