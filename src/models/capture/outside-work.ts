// Notes each step that hands work to another process or thread, where it may spend money unseen.
import childProcess from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { syncBuiltinESMExports } from "node:module";
import { Socket } from "node:net";
import { currentStep } from "../../execution/context.ts";

const CHANNELS = [
  "undici:request:create",
  "http.client.request.start",
  "http2.client.stream.start",
  "net.client.socket",
  "child_process",
  "worker_threads",
];

/** Node has no channel for these. */
const BLOCKING_SPAWNS = ["spawnSync", "execSync", "execFileSync"];

function noteOutsideWork(): void {
  const step = currentStep();
  if (step) step.hasOutsideWork = true;
}

/** A connection, or a pipe to a process, may have been opened before the step began. */
function noteWrite(socket: unknown): void {
  if (socket !== process.stdout && socket !== process.stderr) noteOutsideWork();
}

/** Returns the function that stops. */
export function watchOutsideWork(): () => void {
  for (const channel of CHANNELS) subscribe(channel, noteOutsideWork);
  const restorers = [
    beforeEachCall(Socket.prototype, "write", noteWrite),
    ...BLOCKING_SPAWNS.map((name) => beforeEachCall(childProcess, name, noteOutsideWork)),
  ];
  syncBuiltinESMExports();
  return () => {
    for (const channel of CHANNELS) unsubscribe(channel, noteOutsideWork);
    for (const restore of restorers) restore();
    syncBuiltinESMExports();
  };
}

/** Returns the function that puts the method back, unless other code has replaced it since. */
function beforeEachCall(owner: object, name: string, listener: (self: unknown) => void): () => void {
  const original = Reflect.get(owner, name);
  const wrapped = new Proxy(original, {
    apply(target, self, args) {
      listener(self);
      return Reflect.apply(target, self, args);
    },
  });
  Reflect.set(owner, name, wrapped);
  return () => void (Reflect.get(owner, name) === wrapped && Reflect.set(owner, name, original));
}
