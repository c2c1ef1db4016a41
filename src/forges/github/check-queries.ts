// The selections that give a commit's checks.
import { ACTOR } from './api.ts';
import { FIRST_PAGE, pageOf } from './lists.ts';

export function checkRuns(page: string): string {
  return `checkRuns(${page}, filterBy: { checkType: ALL }) ${pageOf('databaseId name status conclusion startedAt completedAt detailsUrl')}`;
}

export function checkSuites(page: string): string {
  const suite = `id url createdAt status conclusion app { databaseId slug }
    workflowRun { databaseId event workflow { databaseId resourcePath } } ${checkRuns(FIRST_PAGE)}`;
  return `checkSuites(${page}) ${pageOf(suite)}`;
}

/** A commit's statuses, and its first `suites` check suites. */
export function commitChecks(suites: number): string {
  const statuses = `status { contexts { context state description targetUrl createdAt creator ${ACTOR} } }`;
  return `oid ${statuses} ${checkSuites(`first: ${suites}`)}`;
}
