import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { project, repoRoot } from "../support/project.ts";
import { describeWithRealModel, startLlamaServer } from "./real-model.ts";

describeWithRealModel("a conversation", () => {
  test("of the table-booking example ends for a stated reason, with each side's calls counted apart", async () => {
    const server = await startLlamaServer();
    onTestFinished(() => void server.stop());
    const app = project();
    const env = { PLUMBLINE_MODEL: "openai:small", PLUMBLINE_BASE_URL: server.url };
    const example = join(repoRoot, "examples/table-booking/table-booking.eval.ts");
    const { stdout } = await app.start(["run", example, "--id", "at-once", "--repeats", "1", "--json"], { env }).done;
    const [{ usage, conversations }] = JSON.parse(stdout).runs;
    const [trial] = (await app.json("show", "latest")).trials;

    // So small a model may slip out of its part, which must then be named as the simulator's fault.
    expect(conversations.ended).toEqual({ [trial.ended ?? "error"]: 1 });
    expect(trial.error?.code).toBe(trial.ended ? undefined : "simulator-failed");
    expect(trial.turns[0]).toMatchObject({ user: "A table for 2 at 19:00, please.", agent: expect.any(String) });
    expect([usage.subject.calls >= trial.turns.length, usage.simulator.inputTokens > 0]).toEqual([true, true]);
    expect(JSON.stringify(trial.messages)).not.toContain("You are writing to a restaurant");
  });
});
