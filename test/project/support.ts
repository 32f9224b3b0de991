import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/** An eval file that passes when `actual`, an expression in its subject, equals `expected`. */
export function evalFile({ name = "probe", head = "", actual = "1", expected = 1 as unknown } = {}) {
  return `${head}
import { defineEvaluation } from "plumbline";
import { deepStrictEqual } from "node:assert";
export default defineEvaluation({ name: "${name}", dataset: [{ input: 1 }], subject: async () => (${actual}) })
  .evaluators({ same: ({ output }) => (deepStrictEqual(output, ${JSON.stringify(expected)}), true) })
  .gates((m) => [m.same.mean.atLeast(1)]);
`;
}

export async function expectToPass(app, ...args) {
  const { code, text } = await app.cli("run", ...args);
  expect(text).not.toMatch(/warning/i);
  expect(code, text).toBe(0);
}

export async function refusalOf(app, ...args) {
  const { code, text } = await app.cli("run", ...args);
  expect(code, text).toBe(2);
  return text;
}

/** The folder where `.ci/loader` has installed Next.js, OpenTelemetry and c8. They are too large to be dependencies. */
export const realPackages = process.env.PLUMBLINE_LOADER_PACKAGES;
if (!realPackages) console.warn("Skipping the loader's tests on real packages: run .ci/loader to include them.");

export function linkRealPackages(app, ...names) {
  for (const name of names)
    symlinkSync(join(realPackages, "node_modules", name), join(app.root, "node_modules", name), "junction");
}
