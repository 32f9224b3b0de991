import fc from "fast-check";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { renderJunit } from "../../src/reporters/junit.ts";
import { awkwardText, failedRun, reportOf, withText } from "./report-support.ts";

/** Each element's name and attributes. The parser throws at anything that isn't well-formed. */
function elementsOf(xml) {
  const elements: any[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.write(xml).close();
  return elements;
}

test("a gate is a test, and the metrics' counts and intervals are properties", async () => {
  const run = await failedRun();
  const elements = elementsOf(renderJunit(reportOf([run])));
  expect(elements.filter(({ tag }) => tag !== "property")).toMatchObject([
    { tag: "testsuites", tests: "2", failures: "1", errors: "0" },
    { tag: "testsuite", name: "sums", tests: "2", failures: "1" },
    { tag: "properties" },
    { tag: "testcase", name: "correct mean ≥ 0.9" },
    {
      tag: "failure",
      message: expect.stringMatching(/^Expected correct mean ≥ 0.9, and got 66.7%, below 90.0% \(within noise/),
    },
    { tag: "testcase", name: "correct mean ≥ 0.5" },
    { tag: "system-out" },
  ]);
  expect(elements).toContainEqual({ tag: "property", name: "correct.scored", value: "6" });
  expect(elements).toContainEqual({
    tag: "property",
    name: "correct.lower",
    value: `${run.metrics.correct.interval[0]}`,
  });
});

test("an invalid run with no gates is an error", async () => {
  const run = { ...withText(await failedRun(), "no key", "invalid"), gates: [] };
  expect(elementsOf(renderJunit(reportOf([run])))[0]).toMatchObject({ tests: "1", errors: "1" });
});

test("is well-formed, with the same elements, whatever the text", async () => {
  const run = await failedRun();
  const xmlOf = (text) =>
    renderJunit(reportOf([withText(run, text), withText(run, text, "invalid")], { error: `${text}.` }));
  const tags = elementsOf(xmlOf("word")).map(({ tag }) => tag);
  const holds = (text) => {
    const xml = xmlOf(text);
    const elements = elementsOf(xml);
    expect(elements.map(({ tag }) => tag)).toEqual(tags);
    expect(elements[0]).toMatchObject({ tests: "5", failures: "1", errors: "3" });
    expect(xml.isWellFormed()).toBe(true);
    expect(xml.replace(/<[^>]*>/g, "")).not.toContain("[[ATTACHMENT|");
    if (/^[ -~\t\r\n]*$/.test(text)) expect(elements.find(({ tag }) => tag === "testcase").name).toBe(text);
  };
  fc.assert(fc.property(awkwardText, holds), { seed: 1, numRuns: 300 });
});
