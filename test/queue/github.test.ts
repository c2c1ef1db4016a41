import { startGitHub } from '../worlds/github/index.ts';
import { describeQueueContract } from './contract.ts';

describeQueueContract('GitHub', startGitHub, { everyCase: true });
