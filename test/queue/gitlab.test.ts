import { startGitLab } from '../worlds/gitlab/index.ts';
import { describeQueueContract } from './contract.ts';

describeQueueContract('GitLab', startGitLab);
