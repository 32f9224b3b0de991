import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { inspect, peers } from "./contenders.ts";
import type { Row } from "./figures.ts";
import { peersRoot, venv } from "./install.ts";

/** What a compiler leaves behind, which someone who gets the prebuilt module doesn't have. */
const COMPILER_OUTPUT = /better-sqlite3\/build\/(?!Release\/better_sqlite3\.node)/;

/** As `du` counts it. */
function megabytesOnDisk(root: string): number {
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => !COMPILER_OUTPUT.test(path));
  return paths.reduce((sum, path) => sum + lstatSync(join(root, path)).blocks * 512, 0) / 2 ** 20;
}

function printSize(folder: string): { folder: string; mb: number } {
  const mb = megabytesOnDisk(folder === inspect.folder ? join(venv, "lib") : join(peersRoot, folder, "node_modules"));
  console.log(`  ${folder.padEnd(42)}${mb.toFixed(1).padStart(9)} MB`);
  return { folder, mb };
}

export function size(): Row[] {
  console.log("\nInstalled size");
  const ours = printSize("plumbline");
  const theirs = [...new Set(peers.map(({ folder }) => folder))].map(printSize);
  const smallest = theirs.reduce((a, b) => (b.mb < a.mb ? b : a));
  return [[`installed size: the smallest peer, ${smallest.folder}, over ours`, smallest.mb / ours.mb, { atLeast: 2 }]];
}
