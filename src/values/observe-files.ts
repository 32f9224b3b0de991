import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { processWide } from "./process-wide.ts";

/** "list" reads a folder, and "probe" only asks whether a path exists. "read-secret" reads a file of credentials. */
export type FileAccess = "import" | "read" | "read-secret" | "list" | "probe" | "write";

export interface FileUse {
  /** Absolute. */
  readonly path: string;
  readonly access: FileAccess;
  /** The files of the code that called `node:fs`, innermost first, without Node's own. Call it at once. */
  readonly callers?: () => string[];
}

const MAX_CALLERS = 50;
const NOT_THE_USERS = /[\\/](?:node_modules|\.plumbline|\.git)(?:[\\/]|$)|^\/(?:proc|sys|dev)\//;

/** What each function of `fs` does to its first arguments, given the second. Other streams and handles go through `open`. */
const ACCESSES: Record<string, (second: unknown) => FileAccess[]> = {
  readFile: () => ["read"],
  createReadStream: () => ["read"],
  openAsBlob: () => ["read"],
  open: (flags) => [opensToWrite(flags) ? "write" : "read"],
  readdir: () => ["list"],
  opendir: () => ["list"],
  stat: () => ["probe"],
  exists: () => ["probe"],
  access: () => ["probe"],
  writeFile: () => ["write"],
  appendFile: () => ["write"],
  truncate: () => ["write"],
  unlink: () => ["write"],
  rm: () => ["write"],
  rename: () => ["write", "write"],
  copyFile: () => ["read", "write"],
  cp: () => ["read", "write"],
};

const observer = processWide("fileObserver", () => ({
  listeners: new Set<(use: FileUse) => void>(),
  isInstalled: false,
  isNotifying: false,
}));

/**
 * Calls `listener` just before this thread uses a file through `node:fs`, and when the CLI imports one. Installed
 * packages, `.plumbline`, `.git` and what a listener itself reads are left out. Returns a function that stops it.
 */
export function observeFiles(listener: (use: FileUse) => void): () => void {
  if (!observer.isInstalled) wrapFs();
  observer.isInstalled = true;
  observer.listeners.add(listener);
  return () => void observer.listeners.delete(listener);
}

/** Tells the listeners of a use that `node:fs` doesn't show. */
export function noteFileUse(use: FileUse): void {
  if (observer.isNotifying || NOT_THE_USERS.test(use.path)) return;
  unobserved(() => {
    for (const listener of observer.listeners) listener(use);
  });
}

/** Runs synchronous `work` whose use of files is plumbline's own. */
export function unobserved<T>(work: () => T): T {
  const { isNotifying } = observer;
  observer.isNotifying = true;
  try {
    return work();
  } finally {
    observer.isNotifying = isNotifying;
  }
}

type OnCall = (args: unknown[], callers: () => string[]) => void;

function wrapFs(): void {
  for (const [name, accessesOf] of Object.entries(ACCESSES)) {
    const onCall: OnCall = (args, callers) => {
      for (const [index, access] of accessesOf(args[1]).entries()) {
        const path = pathOf(args[index]);
        if (path !== undefined) noteFileUse({ path, access, callers });
      }
    };
    wrap(fs, name, onCall);
    wrap(fs, `${name}Sync`, onCall);
    wrap(fs.promises, name, onCall);
  }
  syncBuiltinESMExports();
}

function wrap(owner: object, name: string, onCall: OnCall): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const apply = (target: typeof original, self: unknown, args: unknown[]): unknown => {
    if (observer.listeners.size > 0) onCall(args, () => callersOf(apply));
    return Reflect.apply(target, self, args);
  };
  Reflect.set(owner, name, new Proxy(original, { apply }));
}

function callersOf(callee: (...args: never[]) => unknown): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const trace: { stack?: unknown } = {};
  try {
    Object.assign(Error, { prepareStackTrace: (_error: Error, sites: unknown) => sites, stackTraceLimit: MAX_CALLERS });
    Error.captureStackTrace(trace, callee);
    const sites: NodeJS.CallSite[] = Array.isArray(trace.stack) ? trace.stack : [];
    const names = sites.flatMap((site) => site.getFileName() ?? []).filter((name) => !name.startsWith("node:"));
    return names.map((name) => (name.startsWith("file:") ? fileURLToPath(name) : name));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

function opensToWrite(flags: unknown): boolean {
  if (typeof flags === "number") return (flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR)) !== 0;
  return typeof flags === "string" && /[wa+]/.test(flags);
}

function pathOf(argument: unknown): string | undefined {
  if (argument instanceof URL && argument.protocol === "file:") return fileURLToPath(argument);
  return typeof argument === "string" || Buffer.isBuffer(argument) ? resolve(argument.toString()) : undefined;
}
