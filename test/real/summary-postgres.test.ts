import { afterAll, beforeAll } from 'vitest';
import { describeSummary } from '../agents/summary-contract.ts';
import { startPostgres } from '../support/postgres.ts';

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

describeSummary(() => postgres.createDatabase());
