import { describeWriterFaultContract } from '../contract/writer-faults.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeWriterFaultContract('GitHub', startGitHub);
