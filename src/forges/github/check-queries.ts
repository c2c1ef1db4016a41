// The selections that give a commit's checks.
import { ACTOR, FIRST_PAGE, pageOf } from './api.ts';

export function checkRuns(page: string): string {
  return `checkRuns(${page}, filterBy: { checkType: ALL }) ${pageOf('databaseId name status conclusion startedAt completedAt detailsUrl')}`;
}

export function checkSuites(page: string): string {
  const suite = `id url createdAt status conclusion app { databaseId slug }
    workflowRun { databaseId event workflow { databaseId resourcePath } } ${checkRuns(FIRST_PAGE)}`;
  return `checkSuites(${page}) ${pageOf(suite)}`;
}

export const COMMIT_CHECKS = `oid status { contexts { context state description targetUrl createdAt creator ${ACTOR} } } ${checkSuites('first: 50')}`;
