import { serveStatic } from "@hono/node-server/serve-static";
import { type Context, Hono, type Next } from "hono";
import { bodyLimit } from "hono/body-limit";
import { RefusalError } from "../evaluation/errors.ts";
import { DOWNLOAD, type StoredFile } from "./logs/stored-files.ts";
import { pageHtml } from "./page-html.ts";
import type { LabelSource } from "./shared/label-source.ts";
import type { RunSource } from "./shared/source.ts";

const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
/** An SVG that is opened in its own tab is a document, and could otherwise run script here. */
const FILE_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; media-src 'self'";
const MAX_REQUEST_BYTES = 1 << 20;

/** The page, a call for each method of `source`, and the files that the page has been told of. */
export function routes(mode: "runs" | "label", source: RunSource | LabelSource, files: Map<string, StoredFile>): Hono {
  const { pieces, policy } = pageHtml({ mode });
  const methods = new Map<string, (request: unknown) => Promise<object>>(Object.entries(source));
  return new Hono()
    .use(ownPageOnly)
    .get("/", (c) => c.html(pieces.join(""), 200, { "Content-Security-Policy": `${policy}; frame-ancestors 'none'` }))
    .post("/api/:method", bodyLimit({ maxSize: MAX_REQUEST_BYTES }), async (c) => {
      const method = methods.get(c.req.param("method"));
      return method ? c.json(await method(await c.req.json())) : c.notFound();
    })
    .get("/files/:hash", async (c) => {
      const file = files.get(c.req.param("hash"));
      const response = file && (await serveStatic({ path: file.path })(c, async () => {}));
      if (!response) return c.notFound();
      response.headers.set("Content-Type", file.mediaType);
      response.headers.set("Content-Disposition", file.mediaType === DOWNLOAD ? "attachment" : "inline");
      response.headers.set("Content-Security-Policy", FILE_POLICY);
      return response;
    })
    .onError((error, c) =>
      error instanceof RefusalError ? c.text(error.message, 400) : c.text(`This can't be shown: ${String(error)}`, 500),
    );
}

/** Host stops a site whose name is pointed at this machine; Origin stops one that calls it by its address. */
async function ownPageOnly(c: Context, next: Next): Promise<Response | undefined> {
  const { host = "", origin } = c.req.header();
  if (!LOOPBACK.test(host) || (origin !== undefined && origin !== `http://${host}`))
    return c.text("The viewer answers only its own page, at 127.0.0.1 or localhost.", 403);
  c.header("Cache-Control", "no-store");
  c.header("Cross-Origin-Resource-Policy", "same-origin");
  c.header("X-Content-Type-Options", "nosniff");
  await next();
  return undefined;
}
