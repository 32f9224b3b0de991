import type { StandardSchemaV1 } from "@standard-schema/spec";
import { pathText } from "../../values/path.ts";
import { clip, preview } from "../../values/text.ts";
import { isBlank } from "../formats/grid.ts";
import { pathOf } from "../standard-schema.ts";

export type Issue = StandardSchemaV1.Issue;
export type Path = readonly PropertyKey[];

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, key) => (typeof value === "object" && value ? value[key as keyof object] : undefined),
    root,
  );
}

/** `"tags[0].name" is 'x'` */
export function describeField(path: Path, value: unknown): string {
  return `${JSON.stringify(pathText(path))} is ${value === undefined ? "missing" : isBlank(value) ? "empty" : preview(value, 60)}`;
}

export function describeIssue(issue: Issue, value: unknown): string {
  const path = pathOf(issue);
  const message = clip(issue.message, 200).replace(/\.$/, "");
  if (path.length === 0) return `${message}.`;
  return `${describeField(path, value)}: ${message}.`;
}
