// The project files that the hooks have loaded. The hooks may run in another thread, which sends them here.
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { noteFileUse } from "../values/observe-files.ts";
import type { Compiled } from "./compile.ts";

export interface LoadedFile {
  readonly path: string;
  /** Only for code that has compiled. */
  readonly compiled?: Compiled;
}

const modules = new Map<string, Compiled>();
let inbox: MessagePort | undefined;

export function noteLoadedFile({ path, compiled }: LoadedFile): void {
  if (compiled) modules.set(path, compiled);
  noteFileUse({ path, access: "import" });
}

/** The port on which the hooks' thread sends each `LoadedFile`. */
export function openLoadedFilesPort(): MessagePort {
  const { port1, port2 } = new MessageChannel();
  inbox = port1.on("message", noteLoadedFile);
  inbox.unref();
  return port2;
}

/** Each module of code loaded so far, by path. It first takes what the hooks' thread has sent. */
export function loadedModules(): ReadonlyMap<string, Compiled> {
  for (let sent = inbox && receiveMessageOnPort(inbox); sent; sent = inbox && receiveMessageOnPort(inbox))
    noteLoadedFile(sent.message);
  return modules;
}

/** For a function with this source text: what each import of its module is called where it is exported. */
export function importedNames(functionSource: string): Map<string, string> {
  const holders = [...loadedModules()].filter(([, { code }]) => code.includes(functionSource));
  const [first] = holders.sort(([a], [b]) => (a < b ? -1 : 1));
  const names = new Map<string, string>();
  // A namespace has no exported name. Module runners number it by its statement, or the next if it has a default too.
  let number = 0;
  for (const { kind, bindings } of first?.[1].syntax.requests ?? []) {
    if (bindings[1]?.name === "*") number++;
    for (const { name, alias } of kind === "import" ? bindings : [])
      names.set(alias, name === "*" ? `__vite_ssr_import_${number}__` : name);
    number++;
  }
  return names;
}
