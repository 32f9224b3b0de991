import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { PaceMemory } from "../../src/execution/pacing/pace-memory.ts";
import { serverOf } from "../../src/models/calls/server-of.ts";
import { track } from "../../src/models/track.ts";
import { mean } from "../../src/stats/sum.ts";
import { Capacity, type Limits } from "../support/provider-server-capacity.ts";
import { pacesAfter, providers, queues, seeded, simulate } from "./simulation.ts";
import { freshId, scratchDir, sleep, stageWith, statuses } from "./support.ts";

describe("in virtual time", () => {
  test.each(["32 in flight", "50 a second", "local, 2 at a time", "unlimited, heavy tail", "1% refused at random"])(
    "%s: 2,000 calls take at most 1.25x the ideal time, with at most 12% refused",
    (name) => {
      for (const seed of [1, 2, 3]) {
        const { slowdown, refusedShare } = simulate(providers[name], 2000, { seed });
        expect(slowdown).toBeLessThanOrEqual(1.25);
        expect(refusedShare).toBeLessThanOrEqual(0.12);
      }
    },
  );

  test.each(Object.keys(providers))("%s: no call is lost or timed out", (name) => {
    for (const kind of ["maybe-local", queues(providers[name]) ? "public" : "vendor"] as const)
      for (const calls of [30, 300])
        for (const seed of [1, 2, 3]) expect(simulate(providers[name], calls, { seed, kind }).lost).toBe(0);
  });

  test.each(["unlimited, 40 s", "32 in flight, distant", "500 a minute", "10% refused at random"])(
    "%s: a short run on a hosted provider takes at most 1.3x the ideal time",
    (name) => {
      for (const calls of [30, 100, 300])
        expect(simulate(providers[name], calls, { kind: "vendor" }).slowdown).toBeLessThanOrEqual(1.3);
    },
  );

  test.each(["unlimited, 2 s", "unlimited, 4 s", "unlimited, 40 s"])(
    "%s: a short run at a public address, or a server seen before, takes at most 1.25x the ideal time",
    (name) => {
      for (const calls of [30, 100, 300])
        for (const start of [{ kind: "public" as const }, { paces: pacesAfter(providers[name], calls) }])
          expect(simulate(providers[name], calls, start).slowdown).toBeLessThanOrEqual(1.25);
    },
  );

  test("a server that queued is remembered as one that takes few calls", () => {
    const paces = pacesAfter(providers["unlimited, 4 s"], 100);
    expect([...paces.values()]).toEqual([128]);
    expect(simulate(providers["local, 1 at a time, 25 s"], 100, { paces }).lost).toBe(0);
    expect([...paces.values()][0]).toBeLessThanOrEqual(4);
  });

  test("a steady limit on calls in flight is kept full, and seldom probed", () => {
    const { slowdown, refusedShare } = simulate(providers["32 in flight, Retry-After 1"], 2000);
    expect(slowdown).toBeLessThan(1.06);
    expect(refusedShare).toBeLessThan(0.02);
  });

  test("a quota by the minute is learnt, so a longer run has a smaller share refused", () => {
    const [short, long] = [300, 3000].map((calls) => simulate(providers["60 each minute"], calls));
    expect(long.slowdown).toBeLessThan(1.15);
    expect(long.refusedShare).toBeLessThan(short.refusedShare / 2);
  });

  test.each([
    ["16 in flight, two outages", 1.3],
    ["20% refused at random", 1.5],
    ["30% refused at random", 1.5],
    ["55% refused at random", 1.5],
    ["70% refused at random", 1.5],
    ["70% refused at random, 200 ms", 1.5],
    ["32 in flight, 50% at random", 1.5],
  ])("%s: refusals that slowing down can't cure cost at most %dx the ideal time", (name, most) => {
    for (const seed of [1, 2, 3]) expect(simulate(providers[name], 2000, { seed }).slowdown).toBeLessThan(most);
  });

  test("four processes share one limit", () => {
    const { slowdown, unfairness, lost } = simulate(providers["32 in flight"], 4000, { workers: 4 });
    expect(lost).toBe(0);
    expect(slowdown).toBeLessThan(1.25);
    expect(unfairness).toBeLessThan(1.5);
  });

  test.each([
    ["50 a second", 4],
    ["32 in flight, distant", 8],
  ])("%s: %d processes don't take the limit that they share for chance", (name, workers) => {
    for (const seed of [1, 2, 3, 4, 5])
      expect(simulate(providers[name], 2000, { workers, seed }).refusedShare).toBeLessThan(0.55);
  });

  describe("workers, which know that they share a limit,", () => {
    const seeds = Array.from({ length: 20 }, (_, seed) => seed);

    test("don't take the refusals that a late starter meets for chance", () => {
      const provider = { maxInFlight: 24, latencyMs: () => 300, roundTripMs: 20 };
      const shares = seeds.map(
        (seed) => simulate(provider, 400, { seed, workers: 3, staggerMs: 300, sharesLimits: true }).refusedShare,
      );
      expect(mean(shares)).toBeLessThan(0.33);
    });

    test.each([20, 30, 55, 70])(
      "take at most 3x one process's ideal time on average when %i in 100 are refused at random",
      (share) => {
        const runs = seeds.map((seed) =>
          simulate(providers[`${share}% refused at random`], 2000, { seed, workers: 4, sharesLimits: true }),
        );
        expect(mean(runs.map(({ slowdown }) => slowdown))).toBeLessThan(3);
        expect(runs.filter(({ lost }) => lost > 0)).toEqual([]);
      },
    );
  });

  test("a provider that refuses everything is given up on", () => {
    expect(simulate({ refuseShare: 1, latencyMs: () => 1 }, 5).lost).toBe(5);
  });
});

describe.each([
  ["a tracked model", track],
  ["a raw SDK", (call) => call],
])("a subject on %s, with fake timers", (_, wrap) => {
  beforeEach(({ task }) => {
    vi.useFakeTimers();
    // Retries wait a random time.
    vi.spyOn(Math, "random").mockImplementation(seeded(task.name));
  });
  afterEach(() => void vi.useRealTimers().restoreAllMocks());

  async function runAgainst(limits: Limits, steps: number, options = {}) {
    const capacity = new Capacity(limits);
    const call = wrap(
      () =>
        new Promise<string>(
          (resolve, reject) => capacity.admit(() => resolve("ok")) || setTimeout(reject, 5, { status: 429 }),
        ),
    );
    const { many, session } = stageWith({ ...options, server: { kind: "maybe-local", name: "subject" } });
    const startedAt = performance.now();
    const done = many(steps, () => call()).then((outcomes) => ({ outcomes, elapsedMs: performance.now() - startedAt }));
    await vi.runAllTimersAsync();
    return { ...(await done), ...capacity.stats, session };
  }

  test("is slowed to the limit", async () => {
    const { outcomes, elapsedMs, refused, requests } = await runAgainst({ maxInFlight: 16, latencyMs: 250 }, 800);
    expect(statuses(outcomes)).toEqual(["done"]);
    expect(refused / requests).toBeLessThan(0.12);
    expect(elapsedMs).toBeLessThan(1.25 * (800 / 16) * 250);
    expect(Math.max(...outcomes.map(({ durationMs }) => durationMs))).toBe(250);
  });

  test.each([
    [25_000, 120_000],
    [4000, 60_000],
    [400, 1000],
  ])("never drives a server that takes %i ms for one call at a time past %i ms", async (latencyMs, timeoutMs) => {
    expect(statuses((await runAgainst({ slots: 1, latencyMs }, 100, { timeoutMs })).outcomes)).toEqual(["done"]);
  });

  test("starts at the pace of the last run, and loses nothing if the server has become slower", async () => {
    const path = join(scratchDir(), "pace.json");
    writeFileSync(path, "damaged");
    const runOnce = async (limits: Limits) => {
      const paces = new PaceMemory(path);
      const result = await runAgainst(limits, 100, { paces });
      paces.save();
      expect(statuses(result.outcomes)).toEqual(["done"]);
      return result;
    };
    expect((await runOnce({ latencyMs: 4000 })).elapsedMs).toBeGreaterThan(2 * 4000);
    expect((await runOnce({ latencyMs: 4000 })).elapsedMs).toBeLessThan(1.25 * 4000);
    expect((await runOnce({ slots: 1, latencyMs: 25_000 })).peakInFlight).toBe(100);
    expect((await runOnce({ slots: 1, latencyMs: 25_000 })).peakInFlight).toBeLessThanOrEqual(4);
  });

  test("still times out calls that are just slow after a quick start", async () => {
    const paces = new PaceMemory(join(scratchDir(), "pace.json"));
    await runAgainst({ latencyMs: 4000 }, 100, { paces });
    let calls = 0;
    const { outcomes } = await runAgainst({ latencyMs: () => (++calls % 2 ? 130_000 : 50_000) }, 100, { paces });
    expect(outcomes.flatMap(({ error }) => error?.code ?? [])).toEqual(Array(50).fill("timeout"));
  });

  test("stops the session when every request is refused", async () => {
    const { session, requests } = await runAgainst({ refuseShare: 1 }, 500);
    expect(session.stopped?.message).toMatch(/every request has been rate-limited/);
    // The pauses grow to 2 s, so about 45 fit in the 75 s of patience. At most four calls follow each.
    expect(requests).toBeLessThan(4 * 45);
  });
});

describe("a hosted provider", () => {
  const at = (baseURL: string) => createOpenAI({ baseURL })("model");

  test.each([
    ["OpenAI", createOpenAI()("model"), "vendor"],
    ["Anthropic", createAnthropic()("model"), "vendor"],
    ["Gemini", createGoogleGenerativeAI()("model"), "vendor"],
    ["OpenRouter", at("https://openrouter.ai/api/v1"), "vendor"],
    ["a team's gateway", at("https://llm.example.com/openai.com/v1"), "public"],
    ["a name that only ends alike", at("https://max.ai/v1"), "public"],
    ["a local server", at("http://localhost:11434/v1"), "maybe-local"],
    ["an IP address", at("https://192.168.1.5/v1"), "maybe-local"],
    ["a port of its own", at("https://gpu.example.com:8000/v1"), "maybe-local"],
    ["a private name", at("https://gpu.internal/v1"), "maybe-local"],
    ["a tunnel", at("https://abc.ngrok-free.app/v1"), "maybe-local"],
    ["a function", () => "", "maybe-local"],
  ])("is known by its address: %s", (_, model, kind) => {
    expect(serverOf(model).kind).toBe(kind);
  });

  test("gets a short run at once, unless a local server goes by the same name", async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const modelId = freshId();
    const sentBeforeAnyReply = async (baseURL: string) => {
      const doGenerate = vi.fn(() => sleep(1000).then(() => ({ content: [] })));
      const model: any = track({ specificationVersion: "v3", provider: "p", modelId, config: { baseURL }, doGenerate });
      stageWith().many(30, () => model.doGenerate({ prompt: [] }));
      await vi.advanceTimersByTimeAsync(900);
      const sent = doGenerate.mock.calls.length;
      await vi.runAllTimersAsync();
      return sent;
    };
    expect(await sentBeforeAnyReply("https://api.openai.com/v1")).toBe(30);
    expect(await sentBeforeAnyReply("http://localhost:11434/v1")).toBe(4);
  });
});
