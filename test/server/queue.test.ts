import { queueContract } from './queue-contract.ts';
import { newLedger } from './running.ts';

queueContract(newLedger);
