import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openLabelling } from "../../src/calibration/labels/labelling.ts";
import { conversation, defineEvaluation, loadTraces, record, simulatedUser } from "../../src/index.ts";
import { startViewer } from "../../src/viewer/server.ts";
import { project } from "../support/project.ts";
import { calling, chat, fileOf, request, span, user } from "../traces/support.ts";
import { describeInBrowser, expectText, open, section, workspace } from "../viewer/support.ts";
import { simulator } from "./support.ts";

const TURNS =
  /Turn 1 user A table\. assistant When\? Turn 2 user At <b>seven<\/b>\. assistant 1 book .*tool Free\. assistant Booked\./i;

const evaluation = defineEvaluation({
  name: "talk",
  dataset: [{ id: "a", input: "Book." }],
  subject: conversation({
    user: simulatedUser({ model: simulator(["A table."], ["At <b>seven</b>.", "give-up"]), instructions: "Book." }),
    agent(_message, { turn }) {
      if (turn === 0) return "When?";
      record({
        messages: [
          { role: "assistant", toolCalls: [{ name: "book", args: { at: 7 } }] },
          { role: "tool", result: "Free." },
        ],
      });
      return "Booked.";
    },
  }),
}).evaluators({ ok: () => true });

describeInBrowser("conversations and traces on the page", () => {
  test("a trial shows its turns, why they ended, and a timeline", async () => {
    const space = workspace();
    const id = await space.add(evaluation);
    for (const url of [await space.serve(), await space.report()]) {
      const page = await open(`${url}#/run/${id}?trial=a`);
      await expectText(section(page, "Conversation")).toMatch(TURNS);
      await expectText(section(page, "Conversation")).toContain("user gave up");
      await expectText(section(page, "Timeline")).toMatch(/simulated user.*turn 1.*simulated user.*turn 2/);
    }
  });

  test("a trace's slow span stands out, and what it lacks is named", async () => {
    const spans = [
      span(1, undefined, {}, { start: 0, end: 1000 }),
      span(2, 1, chat([user("Hi")], calling("c1", "refund")), { start: 0, end: 100 }),
      span(3, 1, {}, { start: 200, end: 1000, name: "database" }),
    ];
    const dataset = loadTraces(fileOf([request(spans)]), { map: (sample) => ({ ...sample, id: "a" }) });
    const space = workspace();
    const id = await space.add(defineEvaluation({ name: "traces", dataset }).evaluators({ ok: () => true }));
    const page = await open(`${await space.serve()}#/run/${id}?trial=a`);
    await expectText(section(page, "Transcript")).toContain("refund arguments not recorded");
    const slowest = section(page, "Timeline").locator("li:has(strong)");
    await expectText(slowest).toBe("database 800 ms");
    const [lane, bar] = await Promise.all([".lane", ".lane > span"].map((part) => slowest.locator(part).boundingBox()));
    expect([(bar.x - lane.x) / lane.width, bar.width / lane.width]).toEqual([expect.closeTo(0.2), expect.closeTo(0.8)]);
  });

  test("the labelling page shows the turns", async () => {
    const space = workspace();
    const id = await space.add(evaluation);
    const app = project();
    const labels = join(app.root, "talk.labels.jsonl");
    const { code, text } = await app.cli(
      "label",
      space.store.open(id).path,
      "--metric",
      "ok",
      "--out",
      labels,
      "--export",
      "sheet.csv",
    );
    expect(code, text).toBe(0);
    const viewer = await startViewer({
      store: space.store,
      labelling: openLabelling(labels, "me", { ok: { kind: "passFail" } }),
    });
    onTestFinished(viewer.close);
    await expectText(section(await open(viewer.url), "Conversation")).toMatch(TURNS);
  });
});
