/** Computes at the first call with each key, and only then. */
export function memoized<Value, Key = void>(compute: (key: Key) => Value): (key: Key) => Value {
  const held = new Map<Key, Value>();
  return (key) => {
    if (!held.has(key)) held.set(key, compute(key));
    return held.get(key) as Value;
  };
}

/** A promise that may fail before anything waits for it. */
export function started<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => undefined);
  return promise;
}
