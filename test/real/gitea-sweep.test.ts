import { describeQuietSweep } from '../contract/quiet-sweep.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeQuietSweep('Gitea', startGitea, { settleMs: 4000 });
