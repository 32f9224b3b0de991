// While a prompt is being worked on, its earlier versions are in no commit. So the store keeps a copy of each, by its hash.

import { existsSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { replaceFile } from "../../values/replace-file.ts";
import type { RunTable } from "../run-table.ts";
import { textOnDisk } from "./source-texts.ts";
import { withoutSecrets } from "./text-diff.ts";

const PROSE_FILE = /\.(?:md|mdx|txt|prompt|j2|jinja2?|hbs|mustache|liquid)$/i;
/** A run that reads more prose files than this is reading documents. The first in order of their paths are kept. */
const MAX_COPIES_OF_A_RUN = 20;
const MAX_COPIES = 200;

export const isProseFile = (path: string): boolean => PROSE_FILE.test(path);

/** The hash of each project file that a run imported or read. */
export const fileHashesOf = ({ header, files }: RunTable): Record<string, string> => ({
  ...files.hashes(),
  ...header.source,
});

/** Where a stored run's copies lie: beside the folder of runs, so that uploading that folder shares none. */
export const copiesFolder = ({ log }: RunTable): string => join(dirname(dirname(log.path)), "prompts");

/** Keeps the prose files that a run used, unless they hold a key. The copies that were used longest ago make room. */
export function keepPromptCopies(table: RunTable): void {
  const prose = Object.entries(fileHashesOf(table)).filter(([path]) => isProseFile(path));
  const folder = copiesFolder(table);
  try {
    for (const [path, hash] of prose.slice(0, MAX_COPIES_OF_A_RUN)) {
      const copy = join(folder, hash);
      const found = textOnDisk(path, hash);
      if (found === undefined || withoutSecrets(found) !== found) continue;
      if (existsSync(copy)) utimesSync(copy, new Date(), new Date());
      else replaceFile(copy, (draft) => writeFileSync(draft, found));
    }
    if (prose.length > 0) removeOldest(folder);
  } catch {
    // A missing copy costs only a diff, which is no reason to fail a finished run.
  }
}

function removeOldest(folder: string): void {
  const copies = readdirSync(folder).map((name) => ({ name, usedAt: statSync(join(folder, name)).mtimeMs }));
  for (const { name } of copies.sort((a, b) => b.usedAt - a.usedAt).slice(MAX_COPIES))
    rmSync(join(folder, name), { force: true });
}
