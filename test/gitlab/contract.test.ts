import { describeCheckContract } from '../contract/check.ts';
import { describeTrackRecordContract } from '../contract/track-record.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

describeCheckContract('the GitLab stand-in', startGitLab);
describeTrackRecordContract('the GitLab stand-in', startGitLab);
