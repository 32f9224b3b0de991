/** One value for the whole process, so that two installed copies of the package agree on it. */
export function processWide<T>(name: string, make: () => T): T {
  const values = globalThis as Record<symbol, unknown>;
  const key = Symbol.for(`plumbline.${name}`);
  values[key] ??= make();
  return values[key] as T;
}
