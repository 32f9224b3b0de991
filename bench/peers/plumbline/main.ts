import { defineEvaluation } from "plumbline";
import { makeSamples } from "./settings.ts";
import { createWork } from "./work.ts";

const { subject, scorers } = createWork();

export default defineEvaluation({ name: "bench", dataset: makeSamples(), subject }).evaluators(scorers);
