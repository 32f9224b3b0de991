import { PlumblineError } from "../evaluation/errors.ts";
import { type StoredRequest, storedRequests } from "./export-files.ts";
import type { Batch } from "./otlp.ts";
import { findReturningTraces } from "./returning-traces.ts";
import { byTrace, Trace } from "./trace.ts";

/** Where a request lies: the index of its file, and its line or number there. */
export interface Place {
  readonly file: number;
  readonly position: number;
}

export type TraceRow = Place & ({ readonly id: string; readonly trace: Trace } | { readonly problem: string });

/** Each trace in `files`, as soon as all of it has been read. Its place is that of its first request. */
export async function* readTraceFiles(files: readonly string[]): AsyncGenerator<TraceRow[]> {
  const open = new OpenTraces(await findReturningTraces(files));
  for (const [file, path] of files.entries())
    for await (const requests of storedRequests(path)) yield requests.flatMap((request) => open.add(request, file));
  yield open.rest();
}

class OpenTraces {
  readonly #returnsAt: ReadonlyMap<string, number>;
  readonly #rows = new Map<string, TraceRow & { trace: Trace }>();
  #previousIds: string[] = [];
  #requests = 0;

  constructor(returnsAt: ReadonlyMap<string, number>) {
    this.#returnsAt = returnsAt;
  }

  /** Gives the traces that this request shows to have ended, or what is wrong with it. */
  add({ position, read }: StoredRequest, file: number): TraceRow[] {
    this.#requests++;
    let parts: Map<string, Batch>;
    try {
      parts = byTrace(read());
    } catch (error) {
      if (!PlumblineError.is(error)) throw error;
      return [{ file, position, problem: error.message }];
    }
    for (const [id, part] of parts) {
      const row = this.#rows.get(id) ?? { file, position, id, trace: new Trace() };
      row.trace.add(part);
      this.#rows.set(id, row);
    }
    const ended = this.#previousIds.filter((id) => !parts.has(id) && (this.#returnsAt.get(id) ?? 0) <= this.#requests);
    const rows = ended.flatMap((id) => this.#rows.get(id) ?? []);
    for (const id of ended) this.#rows.delete(id);
    this.#previousIds = [...parts.keys()];
    return rows;
  }

  rest(): TraceRow[] {
    return [...this.#rows.values()];
  }
}
