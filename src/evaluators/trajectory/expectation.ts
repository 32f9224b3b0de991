import type { Json } from "../../values/json.ts";

/** What one argument must be. Several matchers in one object must all hold. */
export interface Matchers {
  /** Any JSON value, compared in full. The order of an object's keys doesn't matter. */
  readonly exact?: Json;
  /** Present, with any value, null included. */
  readonly keyOnly?: boolean;
  readonly oneOf?: readonly Json[];
  /** `[min, max]`, inclusive. Null leaves an end open. */
  readonly range?: readonly (number | null)[];
  /** A regular expression, found anywhere in the text unless anchored. A leading `(?i)` ignores case. */
  readonly pattern?: string;
  readonly contains?: string;
  readonly hasPrefix?: string;
  readonly hasSuffix?: string;
  /** A description that the value must meet, as judged by the evaluator's `model`. */
  readonly naturalLanguage?: string;
}

/** By name, or by a path such as "filter.year" or "books.0.id". Arguments that aren't named may be anything. */
interface ExpectedArguments {
  readonly [name: string]: string | number | boolean | null | Matchers | ExpectedArguments;
}

export interface ExpectedCall {
  readonly tool: string;
  readonly args?: ExpectedArguments | undefined;
}

/** The tool calls that a trial should make. Plain data, so it can sit in a dataset file. */
export interface TrajectoryExpectation {
  /** Calls that must come in this order. The members of an `anyOrder` group share one place in it. */
  readonly ordered?: readonly (ExpectedCall | { readonly anyOrder: readonly ExpectedCall[] })[] | undefined;
  /** Calls that must come, at any point. */
  readonly unordered?: readonly ExpectedCall[] | undefined;
  /** Calls that must not come. With `args`, only calls with those arguments are banned. */
  readonly disallowed?: readonly ExpectedCall[] | undefined;
  /** Whether a call that meets no expectation is fine. Default: true. */
  readonly allowExtraCalls?: boolean | undefined;
}
