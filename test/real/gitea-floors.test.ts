import { describeFloorsContract } from '../contract/floors.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeFloorsContract('Gitea', startGitea);
