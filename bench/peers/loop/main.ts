// The floor: no framework, a line of JSON a sample, and a pool for each model that knows the server's limit.
import { openSync, writeSync } from "node:fs";
import { makeSamples } from "./settings.ts";
import { createWork } from "./work.ts";

const IN_FLIGHT = Number(process.env.BENCH_LIMIT ?? 32);

function createPool() {
  const waiting: (() => void)[] = [];
  let free = IN_FLIGHT;
  return async <T>(call: () => T | Promise<T>): Promise<T> => {
    if (--free < 0) await new Promise<void>((resolve) => waiting.push(resolve));
    const result = await call();
    if (++free <= 0) waiting.shift()?.();
    return result;
  };
}

const { subject, scorers } = createWork();
const [inSubjectPool, inScorerPool] = [createPool(), createPool()];
const log = openSync("results.jsonl", "w");
const remaining = makeSamples().values();

async function drain(): Promise<void> {
  for (const { input, expected } of remaining) {
    const output = await inSubjectPool(() => subject(input));
    const measurements: Record<string, number> = {};
    await inScorerPool(async () => {
      for (const name in scorers) measurements[name] = await scorers[name]({ output, expected });
    });
    writeSync(log, `${JSON.stringify({ input, expected, output, measurements })}\n`);
  }
}

await Promise.all(Array.from({ length: 3 * IN_FLIGHT }, drain));
