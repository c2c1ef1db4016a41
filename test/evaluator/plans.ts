import { canonicalDigest } from '../../src/store/signing/canonical.ts';

export const workUnitOf = (allowed_paths) => ({ id: 'task', constraints: { allowed_paths } });

export const planOf = (source_revision, { add, remove, ...backend }, workUnit?) => ({
  schema_version: '0.4',
  binding: { source_revision, work_unit_digest: workUnit && `sha256:${canonicalDigest(workUnit)}` },
  backend: {
    type: 'unified_diff',
    required_added_substrings: [add],
    required_removed_substrings: [remove],
    ...backend,
  },
});
