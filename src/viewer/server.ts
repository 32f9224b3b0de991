import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { Labelling } from "../calibration/labels/labelling.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { optimizationFolders } from "../optimize/journal.ts";
import type { LogReader } from "../runlog/reader.ts";
import type { RunStore } from "../runlog/store.ts";
import { labelSource } from "./label-source.ts";
import { Catalog } from "./logs/catalog.ts";
import { logsInFolder, withLog } from "./logs/log-paths.ts";
import { Optimizations } from "./logs/optimizations.ts";
import type { StoredFile } from "./logs/stored-files.ts";
import { routes } from "./routes.ts";
import { storeSource } from "./store-source.ts";

export interface ViewerOptions {
  readonly store: RunStore;
  /** Any free port by default. */
  readonly port?: number | undefined;
  /** A run to open first. It may lie outside the store. */
  readonly log?: LogReader | undefined;
  /** The id of one of the store's optimisations, to open first. */
  readonly optimization?: string | undefined;
  /** A folder of logs to show, in place of the store's. */
  readonly folder?: string | undefined;
  /** Serves the labelling page, and no run, so that the judge's scores stay out of sight. */
  readonly labelling?: Labelling | undefined;
}

export interface Viewer {
  readonly url: string;
  close(): Promise<void>;
}

/**
 * Serves the viewer on the loopback address. Throws a `RefusalError` when the port is taken.
 *
 * @example
 * const { url, close } = await startViewer({ store: new RunStore() });
 */
export async function startViewer({
  store,
  port = 0,
  log,
  optimization,
  folder,
  labelling,
}: ViewerOptions): Promise<Viewer> {
  const files = new Map<string, StoredFile>();
  const offer = (file: StoredFile): void => void files.set(file.hash, file);
  const paths = folder === undefined ? store : await logsInFolder(folder);
  const optimizations = new Optimizations(() => (folder === undefined ? optimizationFolders(store) : []));
  const app = labelling
    ? routes("label", labelSource(labelling, offer), files)
    : routes("runs", storeSource(new Catalog(log ? withLog(paths, log) : paths), optimizations, offer), files);
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: NodeJS.ErrnoException) => {
    const why = error.code === "EADDRINUSE" ? "is in use" : `can't be opened (${error.code})`;
    throw new RefusalError(`Port ${port} ${why}. Choose another with --port, or leave it out.`, {
      code: "port-unavailable",
      data: { port },
      cause: error,
    });
  });
  const start = log
    ? `#/run/${encodeURIComponent(log.header.id)}`
    : optimization
      ? `#/optimization/${encodeURIComponent(optimization)}`
      : "";
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${start}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
