import { expect, test } from "vitest";
import { defineEvaluation } from "../../src/index.ts";
import { shop } from "./evaluations.ts";
import { describeInBrowser, expectText, open, rowIds, section, workspace } from "./support.ts";

const focused = (page) => page.locator(".trial-row:focus code");
const scrolling = (page) =>
  page.evaluate(() => [scrollY, document.querySelector(".trial-table")?.scrollTop ?? 0].map(Math.round));
const closed = (page) => page.locator("dialog").waitFor({ state: "detached" });
const isInSight = (locator) =>
  locator.evaluate((it) => {
    const { left, top, width, height } = it.getBoundingClientRect();
    return it.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  });

describeInBrowser("keeping one's place", () => {
  test("the 207th of 20,000 trials, filtered and sorted, is found again after a reload, Back, steps and Esc", async () => {
    const space = workspace();
    const id = await space.add(shop({ samples: 20_000 }));
    const url = await space.serve();
    const page = await open(url);
    await section(page, "Runs").getByRole("link").click();
    await page.getByRole("link", { name: /^Failed/ }).click();
    await page.getByRole("link", { name: "Sample ↑" }).click();
    await expectText(rowIds(page).first()).toBe("s19998");
    await section(page, "Kinds of failure").waitFor();
    await page.locator(".trial-table").evaluate((table) => table.scrollTo(0, 203 * 54));
    const row = rowIds(page).getByText("s19380", { exact: true });
    await row.hover();
    const left = await scrolling(page);
    await row.click();
    await expectText(page.getByRole("dialog")).toMatch(/^s19380 /);
    await page.reload();
    await expectText(page.getByRole("dialog")).toMatch(/^s19380 /);
    await section(page, "Kinds of failure").waitFor();
    await page.evaluate(() => history.back());
    await expectText(focused(page)).toBe("s19380");
    await expect.poll(() => scrolling(page)).toEqual(left);

    await page.keyboard.press("Enter");
    for (let step = 1; step <= 16; step++) {
      await page.locator("[aria-disabled=false]", { hasText: "Next" }).waitFor();
      await page.keyboard.press("j");
      await expectText(page.getByRole("dialog").locator("h2 code")).toBe(`s${19_380 - 3 * step}`);
    }
    await page.keyboard.press("Escape");
    await expectText(focused(page)).toBe("s19332");
    await expect.poll(() => page.evaluate(() => history.state.table.row)).toBe(222);
    await page.reload();
    await expectText(focused(page)).toBe("s19332");

    await page.evaluate(() => history.back());
    await expectText(rowIds(page).first()).toBe("s0");
    expect(page.url()).toBe(`${url}#/run/${id}?outcome=failed`);
  });

  test("End, Home and the page keys move the focus, which outlasts scrolling", async () => {
    const space = workspace();
    const id = await space.add(shop({ samples: 3000 }));
    const page = await open(`${await space.serve()}#/run/${id}`);
    await section(page, "Kinds of failure").waitFor();
    await rowIds(page).first().locator("xpath=ancestor::a").focus();
    for (const [key, wanted] of [
      ["End", /^s2999$/],
      ["PageUp", /^s298\d$/],
      ["Home", /^s0$/],
      ["PageDown", /^s1\d$/],
    ] as const) {
      await page.keyboard.press(key);
      await expectText(focused(page)).toMatch(wanted);
      expect(await isInSight(focused(page))).toBe(true);
    }
    await page.locator(".trial-table").evaluate((table) => table.scrollTo(0, 1500 * 54));
    await expectText(rowIds(page)).toContain("s1500");
    await page.keyboard.press("Home");
    await expectText(focused(page)).toBe("s0");
  });

  test("Back skips a closed trial, and brings back the search and the ticked runs", async () => {
    const space = workspace();
    for (const wrongEvery of [2, 3]) await space.add(shop({ samples: 6, wrongEvery }));
    const page = await open(await space.serve());
    await page.getByRole("checkbox").first().check();
    await section(page, "Runs").locator(".origin a").first().click();
    await page.getByRole("link", { name: /^Failed/ }).click();
    await rowIds(page).getByText("s3").click();
    await page.getByRole("button", { name: "Close" }).click();
    await closed(page);
    await page.getByRole("searchbox").fill("order 3");
    await expectText(rowIds(page)).toBe("s3");
    await page.evaluate(() => history.back());
    await expectText(rowIds(page)).toBe("s0 s1 s2 s3 s4 s5");
    expect([await page.getByRole("searchbox").inputValue(), await page.locator("dialog").count()]).toEqual(["", 0]);
    await page.evaluate(() => history.back());
    expect(await page.getByRole("checkbox").first().isChecked()).toBe(true);
  });

  test.for(["serve", "report"])("%s: the start of a run's id opens it, and long sample ids differ", async (show) => {
    const space = workspace();
    const folder = "support-tickets/exports/2026-01-01/customers/europe/";
    const ids = [101, 102, 113].map((n) => `${folder}ticket-${n}/conversation-with-attachments.json`);
    const evaluation = defineEvaluation({
      name: "tickets",
      dataset: ids.map((id) => ({ id, input: id })),
      variants: { a: {}, b: {} },
      subject: () => "",
    }).evaluators({ good: () => true });
    const [a, b] = [await space.add(evaluation, { variant: "a" }), await space.add(evaluation, { variant: "b" })];
    const url = await space[show]();
    const page = await open(`${url}#/run/${a.slice(0, 6)}`);
    await expectText(rowIds(page)).toMatch(/^…101\S+ …102\S+ …113\S+json$/);
    expect(await rowIds(page).evaluateAll((all) => all.every((it) => it.scrollHeight <= it.clientHeight + 1))).toBe(
      true,
    );
    await page.goto(`${url}#/compare/${a.slice(0, 6)}/${b.slice(0, 6)}`);
    await expectText(page.locator(".lede")).toBe("3 paired samples");
  });
});
