export type Graph = ReadonlyMap<string, readonly string[]>;

/** Each group of nodes that can all reach one another, by Kosaraju's two passes. */
export function cyclesIn(graph: Graph): string[][] {
  const reversed = new Map<string, string[]>();
  for (const [from, targets] of graph) for (const to of targets) append(reversed, to, from);
  const seen = new Set<string>();
  const order = [...graph.keys()].flatMap((node) => finishOrder(graph, node, seen));
  seen.clear();
  return order
    .reverse()
    .map((node) => finishOrder(reversed, node, seen))
    .filter(([first, second]) => second !== undefined || (first !== undefined && graph.get(first)?.includes(first)));
}

export function append<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** Depth first, with a stack of its own: a chain of notes can be longer than the call stack is deep. */
function finishOrder(graph: Graph, start: string, seen: Set<string>): string[] {
  const finished: string[] = [];
  const stack: { node: string; next: number }[] = [];
  const enter = (node: string): void => {
    if (!seen.has(node)) stack.push({ node, next: 0 });
    seen.add(node);
  };
  enter(start);
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const target = graph.get(top.node)?.[top.next++];
    if (target !== undefined) enter(target);
    else {
      finished.push(top.node);
      stack.pop();
    }
  }
  return finished;
}
