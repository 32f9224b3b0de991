import { useContext, useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { RunSource, RunState } from "../../shared/source.ts";
import { type Backend, BackendContext } from "./backend.ts";
import { NoServerError } from "./server-backend.ts";

const POLL_MS = 1000;

export const useBackend = (): Backend => useContext(BackendContext);

export interface Loaded<T> {
  data?: T;
  error?: string;
  /** `data` answers an earlier request, and a newer answer is on its way. */
  isStale: boolean;
}

/** Loads again when `inputs` change. The last answer stays until the next, so that nothing flickers. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown, revision = ""): Loaded<T> {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState<{ key?: string; data?: T; error?: string }>({});
  useLayoutEffect(() => {
    let isWanted = true;
    load().then(
      (data) => isWanted && setState({ key, data }),
      (error: Error) =>
        isWanted &&
        // What was loaded stays on the screen when the server has stopped.
        setState((last) => (error instanceof NoServerError && last.key === key ? last : { key, error: error.message })),
    );
    return () => {
      isWanted = false;
    };
  }, [key, revision]);
  return { ...state, isStale: state.key !== key };
}

/** Asks the source of runs, and again whenever `revision` changes. */
export function useRuns<Method extends keyof RunSource>(
  method: Method,
  request: Parameters<RunSource[Method]>[0],
  revision?: string,
): Loaded<Awaited<ReturnType<RunSource[Method]>>> {
  const ask = useBackend().runs[method] as (request: unknown) => Promise<never>;
  return useLoaded(() => ask(request), [method, request], revision);
}

export interface Watched {
  /** Changes when the run does, or without one, when any run does. */
  revision: string;
  /** The server doesn't answer, so what is shown may be out of date. */
  isCutOff: boolean;
}

export function useWatch(run?: string): Watched {
  const { runs, isLive } = useBackend();
  const [revision, setRevision] = useState("");
  const [isCutOff, setCutOff] = useState(false);
  useEffect(() => {
    if (!isLive) return;
    let isWanted = true;
    void (async () => {
      while (isWanted) {
        await new Promise((wake) => setTimeout(wake, POLL_MS));
        if (!isWanted || document.hidden) continue;
        const answer = await runs.revision({ run }).catch(() => undefined);
        setCutOff(answer === undefined);
        if (answer !== undefined) setRevision(answer);
      }
    })();
    return () => {
      isWanted = false;
    };
  }, [run]);
  return { revision, isCutOff };
}

/** A run that was going when the server was lost may have ended since. */
export function asKnown<Run extends { state: RunState }>(run: Run, { isCutOff }: Watched): Run {
  return isCutOff && run.state === "running" ? { ...run, state: "unknown" } : run;
}
