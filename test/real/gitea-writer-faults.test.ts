import { describe } from 'vitest';
import { describeWriterFaultContract } from '../contract/writer-faults.ts';
import { startGitea } from '../worlds/gitea/index.ts';

// It makes over a hundred repositories. Run it with HEADLOCK_ALL_FAULTS=1.
describe.runIf(process.env.HEADLOCK_ALL_FAULTS)('soak', { timeout: 1_800_000 }, () => {
  describeWriterFaultContract('Gitea', startGitea);
});
