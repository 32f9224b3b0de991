import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { basename } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { optimizationFolders } from "../optimize/journal.ts";
import { RunStore } from "../runlog/store.ts";
import type { ViewerOptions } from "../viewer/server.ts";
import { RUN_NAME } from "./arguments.ts";
import { newCommand } from "./command.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { print, tell } from "./output.ts";

export interface ServeFlags {
  port?: number | undefined;
  open?: boolean | undefined;
}

export function define(): Command {
  const command = newCommand("view", "open the stored runs in a browser", [
    "plumbline view",
    "plumbline view latest",
    "plumbline view downloaded-logs",
    "plumbline view downloaded/3f9a1c.jsonl --port 4800 --no-open",
  ]).argument("[run]", `${RUN_NAME}; or an optimisation's id, or a folder of logs`);
  return withServeFlags(command);
}

export function execute(command: Command): Promise<number> {
  const store = new RunStore();
  const [name] = command.args;
  if (name === undefined) return serveUntilInterrupted({ store }, command.opts());
  if (optimizationFolders(store).some((folder) => basename(folder) === name))
    return serveUntilInterrupted({ store, optimization: name }, command.opts());
  const isFolder = statSync(name, { throwIfNoEntry: false })?.isDirectory();
  return serveUntilInterrupted(isFolder ? { store, folder: name } : { store, log: store.open(name) }, command.opts());
}

/** Adds the flags that `serveUntilInterrupted` takes. */
export function withServeFlags(command: Command): Command {
  return command
    .option("--port <n>", "listen on this port instead of any free one", portNumber)
    .option("--no-open", "print the address without opening a browser");
}

/** Prints the viewer's address, and serves it until Ctrl-C. Resolves to the exit status. */
export async function serveUntilInterrupted(
  options: Omit<ViewerOptions, "port">,
  { port, open = true }: ServeFlags,
): Promise<number> {
  const { startViewer } = await import("../viewer/server.ts");
  const viewer = await startViewer({ ...options, port });
  const interrupted = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  print(viewer.url);
  tell("Press Ctrl-C to stop.");
  if (open && process.stdout.isTTY) openBrowser(viewer.url);
  await interrupted;
  await viewer.close();
  return EXIT_STATUS.passed;
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

function openBrowser(url: string): void {
  const openers: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
    darwin: ["open"],
    win32: ["rundll32", "url.dll,FileProtocolHandler"],
  };
  const [program, ...args] = openers[process.platform] ?? ["xdg-open"];
  spawn(program, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => tell("No browser could be started. Open the address above in one."))
    .unref();
}
