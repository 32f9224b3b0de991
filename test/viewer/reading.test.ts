import { expect, test } from "vitest";
import { defineEvaluation, file } from "../../src/index.ts";
import { describeInBrowser, expectText, open, workspace } from "./support.ts";

async function openTrial(output, expected = "Else.") {
  const space = workspace();
  const evaluation = defineEvaluation({
    name: "texts",
    dataset: [{ id: "a", input: "Write.", expected }],
    subject: () => output,
  });
  const id = await space.add(evaluation.evaluators({ good: () => true }));
  const page = await open(`${await space.serve()}#/run/${id}?trial=a`);
  await page.locator(".pane").first().waitFor();
  return page;
}

/** Where the first text node with `words` draws them, and in what font. */
const drawn = (within, words) =>
  within.evaluate((root, wanted) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && !walker.currentNode.textContent?.includes(wanted));
    const [node, range] = [walker.currentNode, new Range()];
    const at = node.textContent?.indexOf(wanted) as number;
    range.setStart(node, at);
    range.setEnd(node, at + wanted.length);
    const isFixedWidth = getComputedStyle(node.parentElement as Element).fontFamily.includes("monospace");
    return { left: range.getBoundingClientRect().left, isFixedWidth };
  }, words);

describeInBrowser("reading a trial", () => {
  test("each line takes its own direction: in the text, in its diff and in the table", async () => {
    const page = await openTrial("הנה הקוד!\ndef fib(n):", "הנה הקוד!\ndef fact(n):");
    const expectDirections = async (within) => {
      const left = async (words) => (await drawn(within, words)).left;
      expect(await left(":")).toBeGreaterThan(await left("def"));
      expect(await left("!")).toBeLessThan(await left("הנה"));
    };
    const output = page.locator(".side-by-side .pane-body").first();
    await expectDirections(output);
    await page.getByLabel("Show differences").check();
    await output.locator("del").waitFor();
    await expectDirections(output);
    await expectDirections(page.locator(".excerpt:not(.input)"));
  });

  test("code and tables have a fixed width, and prose doesn't", async () => {
    const page = await openTrial({
      markdown:
        "Some prose.\n\n```js\nconst fenced = 1;\n```\n\n| cell | b |\n|---|---|\n| 1 | 2 |\n\nA list:\n- one\n  - nested",
      bare: "def indented(n):\n    return n",
    });
    const fixed = {};
    for (const words of ["prose", "fenced", "cell", "nested", "indented"])
      fixed[words] = (await drawn(page.getByRole("dialog"), words)).isFixedWidth;
    expect(fixed).toEqual({ prose: false, fenced: true, cell: true, nested: false, indented: true });
  });

  test("a long output is in no inner box, and a diff folds what is unchanged", async () => {
    const lines = Array.from({ length: 200 }, (_, n) => `Line ${n}.`).join("\n");
    const page = await openTrial(`${lines}\nThe end.`, `${lines}\nThe close.`);
    const output = page.locator(".side-by-side .pane-body").first();
    expect(await output.evaluate((it) => [it.scrollHeight - it.clientHeight, it.clientHeight > 4000])).toEqual([
      0,
      true,
    ]);
    await page.getByLabel("Show differences").check();
    await expectText(output).toMatch(/Show 1,\d+ unchanged characters .*The end\.$/);
  });

  test("a transparent image lies on a ground that is the same in both schemes", async () => {
    const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle cx="20" cy="20" r="9"/></svg>';
    const page = await openTrial(file(Buffer.from(svg), "image/svg+xml"));
    const grounds = await page.locator(".media img").evaluate((image) =>
      ["light", "dark"].map((scheme) => {
        document.documentElement.style.colorScheme = scheme;
        return getComputedStyle(image).backgroundImage;
      }),
    );
    expect(grounds).toEqual(Array(2).fill(expect.stringContaining("rgb(200, 200, 200)")));
  });
});
