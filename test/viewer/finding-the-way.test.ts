import { expect, test } from "vitest";
import { shop } from "./evaluations.ts";
import { describeInBrowser, expectText, open, rowIds, section, workspace } from "./support.ts";

const scrolled = (page) => page.evaluate(() => Math.round(scrollY));

describeInBrowser("finding the way", () => {
  test("Back returns to the place in a comparison that was left", async () => {
    const space = workspace();
    const ids = [await space.add(shop({ wrongEvery: 30 })), await space.add(shop())];
    const page = await open(`${await space.serve()}#/compare/${ids.join("/")}`);
    const link = page.getByRole("link", { name: "After", exact: true }).nth(6);
    await link.scrollIntoViewIfNeeded();
    await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
    await link.hover();
    const left = await scrolled(page);
    expect(left).toBeGreaterThan(500);
    await link.click();
    await expectText(page.getByRole("dialog")).toContain("vanished");
    expect(await scrolled(page)).toBe(0);
    await page.goBack();
    await expect.poll(() => scrolled(page), { timeout: 5000 }).toBe(left);
  });

  test("keys lead from the search to a trial, and closing it is one step back", async () => {
    const space = workspace();
    const id = await space.add(shop({ samples: 6 }));
    const page = await open(`${await space.serve()}#/run/${id}?where={"metric":"stars"}`);
    await expectText(rowIds(page)).toBe("s0 s1 s2 s3 s4 s5");
    await page.getByRole("searchbox").fill("vanished");
    await expectText(rowIds(page)).toBe("s0 s3");
    await page.keyboard.press("Enter");
    await page.locator(".trial-table:focus").waitFor();
    for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
    await expectText(page.getByRole("dialog")).toMatch(/^s3 failed/);
    await page.keyboard.press("Escape");
    await page.waitForURL((url) => !url.hash.includes("trial="));
    await page.locator("dialog").waitFor({ state: "detached" });
    await page.goForward();
    await expectText(page.getByRole("dialog")).toMatch(/^s3 failed/);
    await page.goBack();
    await expectText(page.locator(".trial-row:focus")).toMatch(/^s3 /);
  });

  test("a report opens on its worst evaluation", async () => {
    const space = workspace();
    for (const [name, wrongEvery] of Object.entries({ first: 99, broken: 2, last: 99 }))
      await space.add(shop({ name, wrongEvery }));
    await expectText((await open(await space.report())).locator("h1")).toBe("broken");
  });

  test("an evaluation with no runs is not taken for an empty store", async () => {
    const space = workspace();
    await space.add(shop({ samples: 2 }));
    const page = await open(`${await space.serve()}#/runs/shoe`);
    await expectText(page.locator("h1")).toBe("No runs of shoe");
    expect(await section(page, "Runs").count()).toBe(0);
  });
});
