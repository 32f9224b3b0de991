import { describe, expect, test } from "vitest";
import { RunTable } from "../../src/analysis/run-table.ts";
import { summarize } from "../../src/analysis/summarize.ts";
import { logOf, summaryFor, times } from "./support.ts";

describe("the worst trials", () => {
  test("are those behind a failed gate, even with no direction declared", () => {
    const trials = [3, 9, 5].map((size, i) => ({ measurements: { size, ok: i !== 0 } }));
    const { worst } = summaryFor(trials, { gates: (m) => [m.size.max.atMost(8)] });
    expect(worst[0]).toMatchObject({ id: "s1", reasons: [{ metric: "size", text: "scored 9" }] });
  });

  test("show the path taken, and leave out trials that passed", () => {
    const call = (name, args) => ({ name, args });
    const messages = [
      { role: "assistant", text: "", toolCalls: [call("search", { query: "gothic" })] },
      { role: "assistant", text: "", toolCalls: [call("details", {}), call("reviews", {})] },
    ];
    const { worst } = summaryFor([{ messages, measurements: { x: false } }, { measurements: { x: true } }]);
    expect(worst).toMatchObject([{ id: "s0", path: ["search(query: 'gothic')", "details() + reviews()"] }]);
  });

  test("behind a failed regression gate come before those that are poor in much else", () => {
    const trials = (hasDropped) =>
      times(20, (i) => ({ measurements: { x: !hasDropped || i < 10, a: i >= 10, b: i >= 10 } }));
    const table = RunTable.read(logOf(trials(true), { gates: (m) => [m.x.noSignificantRegression()] }));
    const { worst } = summarize(table, { baseline: RunTable.read(logOf(trials(false))), durationMs: 0 });
    expect(worst.map(({ id }) => id)).toEqual(["s10", "s0"]);
  });
});

describe("in a calibration", () => {
  const header = { recorded: true, metrics: { x: { range: [1, 4], better: "higher" } } };
  const rated = (pairs) => pairs.map(([label, x]) => ({ labels: { x: label }, measurements: { x, ok: x > 1 } }));
  const trials = rated([
    [1, 1],
    [3, 2],
    [1, 4],
    [null, 1],
  ]);

  test("the worst trials are those furthest from their labels", () => {
    expect(summaryFor(trials, header).worst.map(({ id, reasons }) => [id, reasons])).toEqual([
      ["s2", [{ metric: "x", text: "scored 4, labelled 1", errored: false }]],
      ["s1", [{ metric: "x", text: "scored 2, labelled 3", errored: false }]],
    ]);
  });

  test("a failed gate on the mean still points at low scores, and so does a run with no ratings", () => {
    expect(summaryFor(trials, { ...header, gates: (m) => [m.x.mean.atLeast(3)] }).worst[0].id).toBe("s0");
    expect(
      summaryFor(
        rated([
          [null, 4],
          [null, 1],
        ]),
        header,
      ).worst[0].id,
    ).toBe("s1");
  });

  test("a slice of outputs that are rightly scored low is no cause for a warning", () => {
    const level = (i) => (i < 20 ? 1 : 4);
    const sliced = times(60, (i) => ({
      metadata: { poor: i < 20 },
      labels: { x: level(i) },
      measurements: { x: level(i) },
    }));
    expect(summaryFor(sliced, { ...header, sliceBy: ["poor"] }).warnings).toEqual([]);
  });
});
