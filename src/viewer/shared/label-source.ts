import type { LabelItem } from "../../calibration/labels/labelling.ts";
import type { Answer } from "../../calibration/labels/ratings.ts";
import type { Section } from "../../calibration/labels/sections.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";

/** What the labelling page asks of its server. A request with another sheet's `token` is refused. */
export interface LabelSource {
  labelSheet(request: object): Promise<LabelSheet>;
  labelSections(request: { token: string; id: string }): Promise<Section[]>;
  saveAnswer(request: { token: string; id: string; metric: string; change: Partial<Answer> }): Promise<null>;
}

export interface LabelSheet {
  /** Stands for the file, the rater and the questions. A tab may outlive the command that served it. */
  token: string;
  file: string;
  rater: string;
  metrics: Record<string, MetricSpec>;
  items: LabelItem[];
}
