import { describeTrackRecordContract } from '../contract/track-record.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeTrackRecordContract('the GitHub stand-in', startGitHub);
