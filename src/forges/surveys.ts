import type { ForgeName } from '../core/evidence/evidence.ts';
import type { Connection } from './forge.ts';
import type { Survey } from './survey.ts';

const SURVEYS: Readonly<Record<ForgeName, () => Promise<{ openSurvey: (connection: Connection) => Promise<Survey> }>>> =
  {
    github: () => import('./github/survey.ts'),
    gitlab: () => import('./gitlab/survey.ts'),
    gitea: () => import('./gitea/survey.ts'),
  };

/** Throws ForgeError if the repository cannot be read at all. */
export async function connectSurvey(connection: Connection): Promise<Survey> {
  return (await SURVEYS[connection.site.forge]()).openSurvey(connection);
}
