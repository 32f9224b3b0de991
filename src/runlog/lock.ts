import { linkSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { RefusalError } from "../evaluation/errors.ts";
import { tryParseJson } from "../values/try-parse-json.ts";

interface Holder {
  pid: number;
  host: string;
  /** Tells it from a later process with the same id, as in a restarted container. Known only on Linux. */
  startTime?: string | undefined;
}

const RETRY_MS = 3;
/** Among the fields of /proc/PID/stat that follow the command's name. */
const START_TIME_FIELD = 19;

const lockPath = (file: string): string => `${file}.lock`;

/** The process that is writing this file, if one is. A lock copied from another machine has no holder here. */
export function writerOf(file: string): number | undefined {
  const holder = localHolder(readLock(lockPath(file)));
  return holder && isAlive(holder) ? holder.pid : undefined;
}

/**
 * Takes a file's lock, and returns the function that releases it. Waits up to `waitMs` for another process to finish,
 * and then throws. A lock whose process has died is taken over.
 */
export function lock(file: string, waitMs = 0): () => void {
  const path = lockPath(file);
  const deadline = performance.now() + waitMs;
  while (!claim(path)) {
    const text = readLock(path);
    if (text === undefined) continue;
    const holder = localHolder(text);
    const pid = holder?.pid;
    // Nobody can ask whether another machine's process is alive, so its lock counts only while it is new.
    const isAbandoned = holder ? !isAlive(holder) : ageOf(path) >= waitMs;
    if (isAbandoned) {
      // The holder may have ended normally since the read, and another may hold the lock by now.
      if (readLock(path) === text) rmSync(path, { force: true });
    } else if (performance.now() < deadline) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    else {
      throw new RefusalError(
        `${file} is being written by another process${pid ? ` (${pid})` : ""}. Wait for it to end, or stop it.`,
        { code: "file-locked", data: { path: file, pid } },
      );
    }
  }
  return () => rmSync(path, { force: true });
}

/** Linking a finished file is atomic, so no one reads a lock that is still empty. */
function claim(path: string): boolean {
  const draft = `${path}.${process.pid}`;
  const holder: Holder = { pid: process.pid, host: hostname(), startTime: startTimeOf(process.pid) };
  try {
    writeFileSync(draft, JSON.stringify(holder));
    linkSync(draft, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return false;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Undefined when there is no lock, and empty when it can't be read. */
function readLock(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? undefined : "";
  }
}

function localHolder(text = ""): Holder | undefined {
  const holder = tryParseJson(text) as Holder | null | undefined;
  return holder?.host === hostname() ? holder : undefined;
}

function ageOf(path: string): number {
  return Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()));
}

function startTimeOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    return stat.slice(stat.lastIndexOf(")") + 2).split(" ")[START_TIME_FIELD];
  } catch {
    return undefined;
  }
}

function isAlive({ pid, startTime }: Holder): boolean {
  const startTimeNow = startTimeOf(pid);
  // This process writes its start time, so a lock with its id and no start time is an earlier process's.
  if (startTimeNow !== undefined && (startTime !== undefined || pid === process.pid)) return startTimeNow === startTime;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
