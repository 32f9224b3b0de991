import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { PageHead, ReportBody } from "./shared/report-data.ts";

/** Each `<` is escaped, so no text in the data can end its element. */
function dataElement(id: string, data: unknown): string {
  return `<script type="application/json" id="${id}">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>`;
}

/** The page as one document, and the policy that it carries: its own script runs, and nothing else loads. */
export function pageHtml(head: PageHead, body?: ReportBody): { pieces: string[]; policy: string } {
  const manifest = createRequire(import.meta.url).resolve("plumbline/package.json");
  const script = readFileSync(manifest.replace(/package\.json$/, "dist/viewer/page.js"), "utf8");
  const own = head.mode === "report" ? "" : " 'self'";
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'`,
    `img-src data:${own}`,
    `media-src data:${own}`,
    `connect-src${own || " 'none'"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const start = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>plumbline</title>
<link rel="icon" href="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath fill='%23b07d2b' d='M7.4 0h1.2v5L12 8l-4 8-4-8 3.4-3z'/%3E%3C/svg%3E">
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="page"></div>
${dataElement("page-head", head)}
<script>${script}</script>
`;
  // Joined, the body's megabytes would be copied at two bytes a character.
  return { pieces: [start, body ? dataElement("report-body", body) : "", "\n</body>\n</html>\n"], policy };
}
