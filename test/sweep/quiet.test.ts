import { describeQuietSweep } from '../contract/quiet-sweep.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

describeQuietSweep('GitHub', startGitHub);
describeQuietSweep('GitLab', startGitLab);
