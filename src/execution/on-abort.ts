const callbacks = new WeakMap<AbortSignal, Set<() => void>>();

/** Listens through one listener for each signal, since Node warns past ten. Returns a function that stops listening. */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const all = callbacks.get(signal) ?? new Set();
  if (!callbacks.has(signal)) {
    callbacks.set(signal, all);
    signal.addEventListener("abort", () => {
      for (const each of all) each();
    });
  }
  all.add(callback);
  return () => all.delete(callback);
}
