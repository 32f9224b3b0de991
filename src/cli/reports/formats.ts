import { extname } from "node:path";
import { RefusalError } from "../../evaluation/errors.ts";
import type { Report } from "../../reporters/report.ts";
import { plain } from "../../reporters/terminal/plain.ts";
import { PLAIN_STYLE, renderText } from "../../reporters/text.ts";
import { xmlText } from "../../reporters/xml.ts";
import { suggest } from "../../values/text.ts";
import { tell } from "../output.ts";

interface Format {
  /** The first is the usual one. */
  readonly extensions: readonly string[];
  render(report: Report): Promise<string | Iterable<string>>;
}

/** Each renderer loads only when it is called. */
export const FORMATS = {
  terminal: {
    extensions: [".txt"],
    render: async (report) =>
      renderText(report, PLAIN_STYLE) + (report.error ? `INVALID  ${plain(report.error)}\n` : ""),
  },
  json: { extensions: [".json"], render: async (report) => `${JSON.stringify(report, null, 2)}\n` },
  html: { extensions: [".html", ".htm"], render: renderPage },
  markdown: {
    extensions: [".md", ".markdown"],
    render: async (report) => (await import("../../reporters/markdown/render-markdown.ts")).renderMarkdown(report),
  },
  junit: {
    extensions: [".xml"],
    render: async (report) => (await import("../../reporters/junit.ts")).renderJunit(report),
  },
  csv: {
    extensions: [".csv"],
    render: async (report) => (await import("../../reporters/csv.ts")).renderCsv(report, tell),
  },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;

export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

export function formatNamed(name: string): FormatName {
  const format = FORMAT_NAMES.find((known) => known === name);
  if (format) return format;
  throw new RefusalError(`There is no report format "${name}". ${suggest(name, FORMAT_NAMES)}`, { code: "bad-flags" });
}

/** The format that a file's extension stands for. `remedy` tells the other way to name one. */
export function formatOfFile(path: string, remedy: string): FormatName {
  const format = FORMAT_NAMES.find((name) => FORMATS[name].extensions.includes(extname(path).toLowerCase()));
  if (format) return format;
  const usual = FORMAT_NAMES.map((name) => FORMATS[name].extensions[0]);
  throw new RefusalError(`The name "${path}" tells no report format. End it in ${usual.join(", ")}, or ${remedy}.`, {
    code: "bad-flags",
  });
}

/** The viewer's page shows runs alone, so an error gets a page of text, lest the runs read as the whole result. */
async function renderPage(report: Report): Promise<string | string[]> {
  if (!report.error) return (await import("../../viewer/static-report.ts")).renderHtml(report);
  const text = await FORMATS.terminal.render(report);
  return `<!doctype html>\n<meta charset="utf-8">\n<title>plumbline: ${report.status}</title>\n<pre>${xmlText(text)}</pre>\n`;
}
