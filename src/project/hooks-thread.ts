// The module that `module.register` runs in Node's hooks thread.
import type { MessagePort } from "node:worker_threads";
import { importHooks } from "./import-hooks.ts";

let mainThread: MessagePort;

export function initialize(port: MessagePort): void {
  mainThread = port;
}

export const { resolve, load } = importHooks((file) => mainThread.postMessage(file));
