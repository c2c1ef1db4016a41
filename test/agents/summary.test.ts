import { newFile } from '../ledger/fixtures.ts';
import { describeSummary } from './summary-contract.ts';

describeSummary(newFile);
