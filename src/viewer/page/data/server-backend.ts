import type { LabelSource } from "../../shared/label-source.ts";
import type { RunSource } from "../../shared/source.ts";
import type { Backend } from "./backend.ts";

export const NO_SERVER = "The viewer's server has stopped. Start it again, and open the address that it prints.";

export class NoServerError extends Error {}

export function serverBackend(): Backend {
  const remote = new Proxy({}, { get: (_, method: string) => (request: object) => call(method, request) });
  return {
    runs: remote as RunSource,
    labels: remote as LabelSource,
    isLive: true,
    canCompare: (before, after) => before !== after,
    fileUrl: (hash) => `files/${encodeURIComponent(hash)}`,
  };
}

async function call(method: string, request: object): Promise<unknown> {
  const response = await fetch(`api/${method}`, { method: "POST", body: JSON.stringify(request) }).catch(() => {
    throw new NoServerError(NO_SERVER);
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
