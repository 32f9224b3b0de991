import type { TraceOptions } from "../evaluation/definition.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import { processWide } from "../values/process-wide.ts";
import { Receiver } from "./receiver.ts";
import { SubjectTraces } from "./subject-traces.ts";

/** Twice the delay of the SDKs' batch processors. */
const DEFAULT_WAIT_MS = 10_000;
/** When this many trials have waited in vain and no span at all has come, the rest would only cost money. */
const MAX_TRIALS_WITHOUT_SPANS = 5;

/** One run's use of a receiver. */
export interface TraceCollector {
  readonly endpoint: string;
  /** For one trial. */
  newTraces(): SubjectTraces;
  close(): Promise<void>;
}

interface SharedReceiver {
  readonly receiver: Receiver;
  readonly listening: Promise<void>;
  users: number;
}

/** Variants and evaluations that name one port share its receiver. */
const byPort = processWide("trace-receivers", () => new Map<number, SharedReceiver>());

/** Halts the run, and gives undefined, if the port can't be had. */
export async function collectTraces(
  { port, waitMs = DEFAULT_WAIT_MS }: TraceOptions,
  halt: (problem: { code: string; message: string }) => void,
): Promise<TraceCollector | undefined> {
  const shared = byPort.get(port) ?? listenOn(port);
  const { receiver } = shared;
  shared.users++;
  try {
    await shared.listening;
  } catch (error) {
    if (!PlumblineError.is(error)) throw error;
    byPort.delete(port);
    halt({ code: error.code, message: error.message });
    return undefined;
  }
  let withoutSpans = 0;
  const onMissing = ({ message }: PlumblineError) => {
    if (receiver.spans === 0 && ++withoutSpans === MAX_TRIALS_WITHOUT_SPANS) halt({ code: "no-traces", message });
  };
  return {
    endpoint: receiver.endpoint,
    newTraces: () => new SubjectTraces(receiver, waitMs, onMissing),
    async close() {
      if (--shared.users > 0) return;
      byPort.delete(port);
      await receiver.close();
    },
  };
}

function listenOn(port: number): SharedReceiver {
  const receiver = new Receiver();
  const shared = { receiver, listening: receiver.listen(port), users: 0 };
  byPort.set(port, shared);
  return shared;
}
