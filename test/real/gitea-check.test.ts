import { describeCheckContract } from '../contract/check.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeCheckContract('Gitea', startGitea);
