/** Reads once for each distinct call, and gives every caller the same answer. A failure is forgotten. */
export function remembering<Call extends unknown[], T>(
  read: (...call: Call) => Promise<T>,
  keyOf: (...call: Call) => string = (...call) => JSON.stringify(call),
): (...call: Call) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (...call) => {
    const key = keyOf(...call);
    const result = results.get(key) ?? read(...call);
    if (!results.has(key)) result.catch(() => results.delete(key));
    results.set(key, result);
    return result;
  };
}
