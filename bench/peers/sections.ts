import { coldStart } from "./cold-start.ts";
import type { Row } from "./figures.ts";
import { modelBound } from "./model-bound.ts";
import { size } from "./size.ts";
import { stored } from "./stored.ts";
import { typical } from "./typical.ts";

export const sections: Record<string, (quick: boolean) => Row[] | Promise<Row[]>> = {
  typical,
  size,
  "cold-start": coldStart,
  "model-bound": modelBound,
  // Last, because reading its results leaves this process large, and so slow to start others.
  stored,
};
