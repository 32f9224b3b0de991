import { test } from "vitest";
import { describeWithSharedData } from "../support/shared-data.ts";
import { gsm8k, hanna, tauBench } from "./evaluations.ts";
import { describeInBrowser, expectText, open, rowIds, section, workspace } from "./support.ts";

describeWithSharedData("the viewer on public data", () => {
  describeInBrowser("in a browser", () => {
    test.for(["serve", "report"])("%s: GSM8K from the list of runs to a regression's outputs", async (show) => {
      const space = workspace();
      for (const variant of ["175b_finetuning", "6b_verification"]) await space.add(gsm8k(), { variant });
      const page = await open(await space[show]());
      await expectText(section(page, "Runs")).toMatch(/(?=.*175b_finetuning.*34\.7%)(?=.*6b_verification.*39\.0%)/);
      await expectText(section(page, "Variants")).toContain("175b_finetuning 34.7% 32.2% to 37.3%");

      for (const box of await page.getByRole("checkbox").all()) await box.check();
      await page.getByRole("link", { name: "Compare", exact: true }).click();
      const correct = section(page, "Differences").getByRole("article", { name: "correct" });
      await expectText(correct).toContain("34.7% → 39.0% +4.3 pts +1.4 to +7.2 better");
      await expectText(section(page, "What changed")).toContain('"175b_finetuning" → "6b_verification"');
      const moved = section(page, "Samples that moved");
      await expectText(moved).toMatch(/Regressed 152 Improved 209.*pass → fail.*1 to 10 of 152/);

      await moved.getByLabel("Show differences").check();
      await moved.locator("ins").first().waitFor();
      await moved.getByRole("link", { name: "After" }).first().click();
      await expectText(page.getByRole("dialog")).toMatch(/Input .* Output .* Expected .* correct fail/);
      await page.keyboard.press("Escape");
      await expectText(section(page, "Verdict")).toContain(
        "1 of 2 gates failed. correct mean (lower bound) ≥ 0.5 36.4%, below 50.0%",
      );
      await expectText(section(page, "Metrics")).toMatch(
        /39\.0% 36\.4% to 41\.7% 515 passed ?804 failed ?gate \(lower bound\) ≥ 50%/,
      );
    });

    test("tau-bench: expected calls lie beside those that were made", async () => {
      const space = workspace();
      const id = await space.add(tauBench());
      const page = await open(`${await space.serve()}#/run/${id}?trial=task-4-0`);
      const wrong = section(page, "Tool calls").locator(".aligned", { hasText: "wrong arguments" });
      await expectText(wrong.locator("[data-side=Expected]")).toMatch(
        /^update_reservation_flights.*gift_card_8190333$/,
      );
      await expectText(wrong.locator("[data-side=Made]")).toMatch(
        /^5 update_reservation_flights.*credit_card_7407366$/,
      );
      await expectText(section(page, "Tool calls").locator(".status")).toBe(
        "allowed allowed allowed allowed wrong arguments missing missing allowed",
      );
      await expectText(section(page, "Transcript")).toMatch(/26 messages, 6 tool calls.*6 transfer_to_human_agents/);
      await expectText(section(page, "Metrics")).toMatch(
        /solved 42\.0%.*passAll \(2\) 27\.3% · \(3\) 22\.0% · \(4\) 20\.0%/,
      );
    });

    test.for(["serve", "report"])("%s: HANNA's confusion matrix opens its rows, and a row its prompt", async (show) => {
      const space = workspace();
      const id = await space.add(hanna());
      const page = await open(`${await space[show]()}#/run/${id}`);
      await expectText(section(page, "Calibration")).toMatch(
        /0\.046 .*21\.3%.*Linear kappa 0\.185.*Quadratic kappa 0\.323/,
      );
      await page.getByTitle("Label 5, Score 1: 3").click();
      await expectText(section(page, "Trials")).toMatch(/All 3 .*relevance labelled 5, scored 1/);
      await rowIds(page).first().click();
      const measurements = section(page, "Measurements");
      await expectText(measurements).toContain("1 The story has no bearing on its prompt. label: 5 As recorded.");
      await page.getByText("The judge's prompt").click();
      await expectText(measurements).toContain("How relevant is the story to its prompt?");
    });
  });
});
