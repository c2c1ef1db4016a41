// What the queue's planner spends on 50 ready pull requests, by simulation. A round is one CI time.
import { meanCost } from '../test/queue/simulation.ts';
import { printTable, randomFrom } from './measure.ts';

const CASES = [
  { bad: 0, parallel: 5 },
  { bad: 1, parallel: 5 },
  { bad: 2, parallel: 5 },
  { bad: 5, parallel: 5 },
  { bad: 2, parallel: 1 },
  { bad: 2, parallel: 10 },
];

export default function bench({ seed }) {
  printTable(
    CASES.map(({ bad, parallel }) => {
      const { rounds, runs } = meanCost(randomFrom(seed), { bad, parallel });
      return { 'Bad of 50': bad, parallel, Rounds: rounds.toFixed(2), 'CI runs': runs.toFixed(1) };
    }),
  );
}
