import { describe } from 'vitest';
import { describeWriterFaultContract } from '../contract/writer-faults.ts';
import { startGitea } from '../worlds/gitea/index.ts';

// It makes over a hundred repositories. Run it with HEADLOCK_SOAK=1.
describe.runIf(process.env.HEADLOCK_SOAK)('soak', { timeout: 1_800_000 }, () => {
  describeWriterFaultContract('Gitea', startGitea);
});
