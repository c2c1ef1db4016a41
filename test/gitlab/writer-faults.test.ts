import { describeWriterFaultContract } from '../contract/writer-faults.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

describeWriterFaultContract('GitLab', startGitLab);
