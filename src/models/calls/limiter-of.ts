import { Limiter } from "../../execution/pacing/limiter.ts";
import { processWide } from "../../execution/process-wide.ts";
import { type ModelIdentity, modelName } from "../model.ts";
import { isHosted } from "./is-hosted.ts";

const { byName, byModel } = processWide("limiters", () => ({
  byName: new Map<string, Limiter>(),
  byModel: new WeakMap<object, Limiter>(),
}));

/** One limiter for each provider and model id, and one for each function that has no id. */
export function limiterOf(model: ModelIdentity): Limiter {
  const known = byModel.get(model);
  if (known) return known;
  const name = model.modelId ? modelName(model) : undefined;
  const limiter = (name && byName.get(name)) || new Limiter({ hosted: true });
  if (!isHosted(model)) limiter.mayQueue();
  if (name) byName.set(name, limiter);
  byModel.set(model, limiter);
  return limiter;
}
