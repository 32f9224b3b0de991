import { compare, defineEvaluation, run } from "plumbline";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../support/project.ts";
import { summaryFor, times } from "./support.ts";

/** 20 documents of 10 questions. The variant says how many documents pass, whole. */
const documents = (options = {}) =>
  defineEvaluation({
    name: "documents",
    dataset: times(200, (i) => ({ id: `q${i}`, input: i, metadata: { document: i % 20 } })),
    variants: { control: 10, candidate: 12 },
    subject: (question, { variant }) => question % 20 < variant,
    ...options,
  }).evaluators({ ok: ({ output }) => output });

describe("clusterBy", () => {
  it("gives 20 uniform documents the interval of 20 samples", async () => {
    const { metrics } = await run(documents({ clusterBy: "document" }), { dir: scratchFolder() });
    expect(metrics.ok.interval).toEqual([expect.closeTo(0.2993, 4), expect.closeTo(0.7007, 4)]);
  });

  it("counts two documents that moved as two, not twenty", async () => {
    const pValue = async (evaluation) => {
      const dir = scratchFolder();
      const [before, after] = [await run(evaluation, { dir }), await run(evaluation, { dir, variant: "candidate" })];
      return compare(before, after, { dir }).metrics.ok.pValue;
    };
    expect(await pValue(documents())).toBeLessThan(0.001);
    expect(await pValue(documents({ clusterBy: "document" }))).toBe(0.5);
  });

  it("holds out whole clusters", async () => {
    const result = await run(documents({ clusterBy: "document", holdout: 0.3 }), { dir: scratchFolder() });
    const sides = [new Set(), new Set()];
    for (const trial of result.trials()) sides[Number(trial.holdout)].add(trial.metadata.document);
    expect(sides[1].size).toBeGreaterThan(0);
    expect(sides[0].size + sides[1].size).toBe(20);
  });

  it("stops early on whole clusters, so later than if their samples were independent", async () => {
    const stop = (options) =>
      run(
        defineEvaluation({
          name: "conversations",
          dataset: times(1500, (i) => ({ id: i, input: i, metadata: { conversation: i % 500 } })),
          subject: (turn) => turn % 500 < 475,
          ...options,
        })
          .evaluators({ ok: ({ output }) => output })
          .gates((m) => [m.ok.mean.lower.atLeast(0.8)]),
        { dir: scratchFolder(), stopEarly: true, seed: "1" },
      );
    const [apart, together] = [await stop({}), await stop({ clusterBy: "conversation" })];
    expect(together).toMatchObject({ status: "passed", partial: { reason: "stopped early" } });
    expect(together.samples).toBeGreaterThan(apart.samples);
    const conversations = new Set(Array.from(together.trials(), ({ metadata }) => metadata.conversation));
    expect(conversations.size).toBe(Math.ceil(together.samples / 3));
  });

  it("refuses a key that no sample has", async () => {
    await expect(run(documents({ clusterBy: "documnet" }), { dir: scratchFolder() })).rejects.toThrow(
      /clusterBy names "documnet".*Did you mean "document"/,
    );
  });

  it("joins clusters that share an input, takes 3 for '3', and leaves samples with no value apart", () => {
    const interval = (samples, header = {}) =>
      summaryFor(
        samples.map((sample) => ({ ...sample, measurements: { x: true } })),
        header,
      ).metrics.x.interval;
    const inCluster = (doc, inputHash?) => ({ metadata: { doc }, inputHash });
    const shared = "0123456789abcdef";
    const joined = [inCluster(3), inCluster("3", shared), inCluster("b", shared), inCluster("b")];
    expect(interval(joined, { clusterBy: "doc" })).toEqual(interval([{}]));
    expect(interval([inCluster(""), inCluster(""), inCluster(null), {}], { clusterBy: "doc" })).toEqual(
      interval([{}, {}, {}, {}]),
    );
  });
});
