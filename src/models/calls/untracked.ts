import { WRAPPED } from "../tracking.ts";

/** The model inside a tracked one, so that a call is paced and counted once. */
export function untracked<M extends object>(model: M): M {
  return (model as { [WRAPPED]?: M })[WRAPPED] ?? model;
}
