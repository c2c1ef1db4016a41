// The real planner over a model of one base branch, in which a tree is the set of heads that it holds.
import { lineUp, planStep } from '../../src/core/queue/plan.ts';

export type Pull = { number: number; head: string; priority: number; state: 'ready' | 'held' | 'merged' | 'out' };

const keyOf = (tree: string[]) => tree.toSorted().join();

export function simulatedQueue(count: number, { parallel = 5, isBroken = (_tree: string[]): boolean => false } = {}) {
  const pulls: Pull[] = Array.from({ length: count }, (_, index) => ({
    number: index + 1,
    head: `${index + 1}`,
    priority: 0,
    state: 'ready',
  }));
  const queue = {
    pulls,
    base: [] as string[],
    branches: [],
    rounds: 0,
    runs: 0,
    isAlarmed: false,
    /** The trees on which CI passed. */
    passed: new Set<string>(),
    /** Where the writer left the base, until CI has passed there. */
    untested: null as string | null,
    /** Called before each merge. True kills the writer. */
    beforeMerge: (_pull: Pull): boolean => false,
    advance,
    runCi,
    settle,
  };
  const isReady = ({ number, head }) => pulls[number - 1].state === 'ready' && pulls[number - 1].head === head;

  function read(branch) {
    const left = branch.members.filter(isReady);
    const isValid = keyOf([...queue.base, ...left.map(({ head }) => head)]) === keyOf(branch.tree);
    return {
      ...branch,
      branch,
      adds: isValid ? left.map(({ number }) => number) : null,
      suspect: branch.kind === 'retry' ? left[0]?.number : undefined,
      isAbandoned: !isValid && branch.isBegun,
      isExpired: queue.rounds - branch.startedAt > 30,
    };
  }

  function land({ adds, branch }): boolean {
    for (const member of branch.members.filter(({ number }) => adds.includes(number))) {
      const [pull, before] = [pulls[member.number - 1], queue.base];
      if (queue.beforeMerge(pull)) return false;
      if (!isReady(member) || queue.base !== before) return true;
      pull.state = 'merged';
      queue.base = [...queue.base, pull.head];
      branch.isBegun = keyOf(queue.base) !== keyOf(branch.tree);
      queue.untested = queue.passed.has(keyOf(queue.base)) ? null : keyOf(queue.base);
    }
    return true;
  }

  /** One run of the writer. */
  function advance() {
    for (let steps = 0; !queue.isAlarmed; steps++) {
      if (steps > 500) throw new Error('The planner does not come to rest.');
      const runs = queue.branches.map(read);
      const step = planStep({ line: lineUp(pulls.filter(isReady), runs), runs, parallel });
      if (step.act === 'alarm') queue.isAlarmed = true;
      else if (step.act === 'evict') pulls[step.run.suspect - 1].state = 'out';
      else if (step.act !== 'test') {
        if (!land(step.run)) return;
      } else if (step.start.length + step.drop.length === 0) return;
      else {
        queue.branches = queue.branches.filter((branch) => !step.drop.some((run) => run.branch === branch));
        for (const { kind, pulls: numbers } of step.start) {
          const members = numbers.map((number) => ({ ...pulls[number - 1] }));
          const tree = [...queue.base, ...members.map(({ head }) => head)];
          queue.branches.push({ kind, members, tree, state: 'running', startedAt: queue.rounds });
          queue.runs++;
        }
      }
    }
  }

  /** One round of CI. `fateOf` can make a run fail by chance, or take longer. */
  function runCi(fateOf = (_branch): 'true' | 'flaky' | 'slow' => 'true') {
    queue.rounds++;
    for (const branch of queue.branches.filter(({ state }) => state === 'running')) {
      const fate = fateOf(branch);
      if (fate === 'slow') continue;
      branch.state = fate === 'flaky' || isBroken(branch.tree) ? 'red' : 'green';
      if (branch.state === 'green') queue.passed.add(keyOf(branch.tree));
      if (branch.state === 'green' && branch.kind === 'unfinished') queue.untested = null;
    }
  }

  function settle(mostRounds = 200) {
    for (advance(); queue.branches.length > 0 && !queue.isAlarmed && mostRounds-- > 0; advance()) runCi();
    return queue;
  }

  return queue;
}

/** The mean cost of landing `count` pull requests, of which `bad` break the build. */
export function meanCost(random: () => number, { count = 50, bad = 2, parallel = 5, draws = 2000 } = {}) {
  const total = { rounds: 0, runs: 0 };
  for (let draw = 0; draw < draws; draw++) {
    const broken = new Set<string>();
    while (broken.size < bad) broken.add(`${1 + Math.floor(random() * count)}`);
    const isBroken = (tree: string[]) => tree.some((head) => broken.has(head));
    const { rounds, runs, pulls } = simulatedQueue(count, { parallel, isBroken }).settle();
    if (pulls.some(({ head, state }) => state !== (broken.has(head) ? 'out' : 'merged')))
      throw new Error(`A pull request met the wrong end, with ${[...broken].join(' and ')} bad.`);
    total.rounds += rounds;
    total.runs += runs;
  }
  return { rounds: total.rounds / draws, runs: total.runs / draws };
}
