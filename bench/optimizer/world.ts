// A made-up task on which a prompt's true accuracy is known exactly, and a scripted model that rewrites prompts for it.
// Tickets have topics, and each topic has a queue. Lines of the prompt change the chance of routing a ticket rightly.
import { createHash } from "node:crypto";

export const START = "Route each ticket to its queue.";
export const SEARCH_TICKETS = 200;
export const HELD_OUT_TICKETS = 100;

interface Scenario {
  readonly topics: number;
  /** The chance that a call's outcome follows the ticket's own difficulty, and not a fresh draw. */
  readonly stickiness: number;
  /**
   * "alone": a right rule helps. "at-a-price": it helps, and makes the easy topic before it hard until that has a rule
   * too. That topic is commoner, so the first of the two edits does harm.
   */
  readonly rulesHelp: "alone" | "at-a-price" | "never";
  readonly linesHurt: boolean;
}

export const SCENARIOS = {
  few: { topics: 8, stickiness: 0.8, rulesHelp: "alone", linesHurt: true },
  noisy: { topics: 8, stickiness: 0.3, rulesHelp: "alone", linesHurt: true },
  many: { topics: 40, stickiness: 0.8, rulesHelp: "alone", linesHurt: true },
  trap: { topics: 8, stickiness: 0.8, rulesHelp: "at-a-price", linesHurt: true },
  flat: { topics: 8, stickiness: 0.8, rulesHelp: "never", linesHurt: false },
  peak: { topics: 8, stickiness: 0.8, rulesHelp: "never", linesHurt: true },
} as const satisfies Record<string, Scenario>;

export type ScenarioName = keyof typeof SCENARIOS;

/** What one optimiser made of one world. */
export interface Attempt {
  /** Each prompt that became its best, and the trials spent by then. */
  readonly leaders: readonly { trials: number; prompt: string }[];
  readonly reportedGain: number;
  /** It tells its user that the winner is better than the start. */
  readonly claimsGain: boolean;
}

const [EASY, HARD, MISLED, MEMORISED, FLOOR] = [0.9, 0.25, 0.05, 0.98, 0.02];
const PROMPT_LINE =
  /^(?:RULE t(?<topic>\d+) -> Q(?<queue>\d+)|MEMO (?<ticket>\d+) -> Q(?<memo>\d+)|STYLE s(?<style>\d+))$/gm;
const FEEDBACK = /Wrong: ticket (?<ticket>\d+) about t(?<topic>\d+) belongs in Q(?<queue>\d+)/g;

const sha256 = (text: string): Buffer => createHash("sha256").update(text).digest();

/** A number from 0 to 1 that depends on the key alone. */
const draw = (...key: (string | number)[]): number => sha256(key.join("|")).readUInt32BE() / 2 ** 32;

/** What a prompt does. */
interface Effect {
  readonly hash: string;
  readonly chances: readonly number[];
  readonly memorised: ReadonlySet<number>;
  /** By ticket, how often the prompt has been run on it. */
  readonly calls: Map<number, number>;
}

export class World {
  /** How many trials and rewrites have been asked for. */
  trials = 0;
  rewrites = 0;
  readonly seed: number;
  readonly #scenario: Scenario;
  readonly #weights: readonly number[];
  readonly #effects = new Map<string, Effect>();
  readonly #topics = new Map<number, number>();

  constructor(scenario: ScenarioName, seed: number) {
    this.seed = seed;
    this.#scenario = SCENARIOS[scenario];
    const sizes = Array.from({ length: this.#scenario.topics }, (_, topic) => 1 / (topic + 2));
    const total = sizes.reduce((sum, size) => sum + size);
    this.#weights = sizes.map((size) => size / total);
  }

  queueOf(topic: number): number {
    return Math.floor(10 * draw(this.seed, "queue", topic));
  }

  topicOf(ticket: number): number {
    let topic = this.#topics.get(ticket);
    if (topic === undefined) {
      let rest = draw(this.seed, "topic", ticket);
      for (topic = 0; topic < this.#weights.length - 1 && rest >= (this.#weights[topic] ?? 0); topic++)
        rest -= this.#weights[topic] ?? 0;
      this.#topics.set(ticket, topic);
    }
    return topic;
  }

  /** One trial. */
  passes(prompt: string, ticket: number): boolean {
    this.trials++;
    const { hash, chances, memorised, calls } = this.#effectOf(prompt);
    const call = calls.get(ticket) ?? 0;
    calls.set(ticket, call + 1);
    const sticks = draw(this.seed, "stick", hash, ticket, call) < this.#scenario.stickiness;
    const difficulty = sticks ? draw(this.seed, "hard", ticket) : draw(this.seed, "draw", hash, ticket, call);
    return difficulty < (memorised.has(ticket) ? MEMORISED : (chances[this.topicOf(ticket)] ?? 0));
  }

  feedback(ticket: number): string {
    const topic = this.topicOf(ticket);
    return `Wrong: ticket ${ticket} about t${topic} belongs in Q${this.queueOf(topic)}.`;
  }

  accuracy(prompt: string): number {
    return this.#effectOf(prompt).chances.reduce((sum, chance, topic) => sum + chance * (this.#weights[topic] ?? 0), 0);
  }

  /** The accuracy of the best prompt, which has rules for the commonest topics that need one. */
  bestAccuracy(): number {
    const needsRule = (topic: number): boolean => topic % 2 === 1 || this.#scenario.rulesHelp === "at-a-price";
    const rules = this.#weights.flatMap((_, topic) =>
      needsRule(topic) ? `RULE t${topic} -> Q${this.queueOf(topic)}` : [],
    );
    const prompts = Array.from({ length: rules.length + 1 }, (_, kept) => [START, ...rules.slice(0, kept)].join("\n"));
    return Math.max(...prompts.map((prompt) => this.accuracy(prompt)));
  }

  /** The scripted model. It reads one prompt's lines and the feedback from a request in any format. */
  rewrite(request: string): string {
    const call = ++this.rewrites;
    const chance = (...key: (string | number)[]): number => draw(this.seed, "reflect", call, ...key);
    let lines = [...new Set(request.match(PROMPT_LINE))];
    if (lines.length > 0 && chance("drop") < 0.15) lines.splice(Math.floor(chance("which") * lines.length), 1);
    for (const [place, { ticket, topic, queue }] of commonestFailures(request).entries()) {
      const kind = chance("kind", place);
      const memo = `MEMO ${ticket} -> Q${queue}`;
      if (kind < 0.6) {
        const told = kind < 0.4 ? queue : (Number(queue) + 1 + Math.floor(9 * chance("wrong", place))) % 10;
        lines = [...lines.filter((line) => !line.startsWith(`RULE t${topic} `)), `RULE t${topic} -> Q${told}`];
      } else if (kind < 0.8 && !lines.includes(memo)) lines.push(memo);
    }
    if (chance("style") < 0.5) lines.push(`STYLE s${Math.floor(1e6 * chance("name"))}`);
    return [START, ...lines].join("\n");
  }

  #effectOf(prompt: string): Effect {
    const effect = this.#effects.get(prompt) ?? this.#read(prompt);
    this.#effects.set(prompt, effect);
    return effect;
  }

  #read(prompt: string): Effect {
    const isRuleRight = new Map<number, boolean>();
    const memorised = new Set<number>();
    let harm = 0;
    for (const { groups: { topic, queue, ticket, memo, style } = {} } of prompt.matchAll(PROMPT_LINE)) {
      if (topic) isRuleRight.set(Number(topic), Number(queue) === this.queueOf(Number(topic)));
      if (ticket && Number(memo) === this.queueOf(this.topicOf(Number(ticket)))) memorised.add(Number(ticket));
      if (style && draw(this.seed, "bad", style) < 0.5) harm += 0.06 * draw(this.seed, "size", style);
      harm += 0.001;
    }
    const chances = this.#weights.map((_, topic) =>
      Math.max(FLOOR, this.#chanceUnder(isRuleRight, topic) - (this.#scenario.linesHurt ? harm : 0)),
    );
    return { hash: sha256(prompt).toString("hex", 0, 8), chances, memorised, calls: new Map() };
  }

  #chanceUnder(isRuleRight: ReadonlyMap<number, boolean>, topic: number): number {
    const { rulesHelp, linesHurt } = this.#scenario;
    const isConfused = rulesHelp === "at-a-price" && isRuleRight.get(topic + 1);
    const unaided = topic % 2 || isConfused ? HARD : EASY;
    if (!isRuleRight.has(topic)) return unaided;
    if (!isRuleRight.get(topic)) return linesHurt ? MISLED : unaided;
    return rulesHelp === "never" ? unaided : EASY;
  }
}

/** The first failure of each of the three topics that fail most in a request. */
function commonestFailures(request: string): Record<string, string>[] {
  const byTopic = new Map<string | undefined, Record<string, string>[]>();
  const distinct = new Map(Array.from(request.matchAll(FEEDBACK), ({ 0: text, groups = {} }) => [text, groups]));
  for (const failure of distinct.values()) byTopic.set(failure.topic, [...(byTopic.get(failure.topic) ?? []), failure]);
  return [...byTopic.values()]
    .sort((a, b) => b.length - a.length)
    .slice(0, 3)
    .flatMap((failures) => failures.slice(0, 1));
}
