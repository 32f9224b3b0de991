import { createContext } from "preact";
import type { LabelSource } from "../../shared/label-source.ts";
import type { RunSource } from "../../shared/source.ts";

/** Where the page's data comes from. */
export interface Backend {
  readonly runs: RunSource;
  /** Only a server has these. */
  readonly labels?: LabelSource;
  /** Whether runs can change while the page is open. */
  readonly isLive: boolean;
  canCompare(before: string, after: string): boolean;
  fileUrl(hash: string): string | undefined;
}

export const BackendContext = createContext(undefined as unknown as Backend);

/** The data in one of the document's JSON elements. */
export function embedded<T>(id: string): T {
  return JSON.parse(document.getElementById(id)?.textContent ?? "") as T;
}
