const MOST_KEPT = 500;
const LONGEST_KEPT = 2000;

/** For a costly function of short texts that recur, as the callers and source lines of neighbouring bugs do. */
export function remembering<Value>(compute: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  return (text) => {
    let value = known.get(text);
    if (value !== undefined) return value;
    value = compute(text);
    if (known.size >= MOST_KEPT) known.clear();
    if (text.length <= LONGEST_KEPT) known.set(text, value);
    return value;
  };
}

/** For a costly function of objects that never change. What it gave for one is kept as long as that is. */
export function rememberingFor<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = compute(key)));
    return value;
  };
}
