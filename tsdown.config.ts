import { readFileSync } from "node:fs";
import license from "rollup-plugin-license";
import { defineConfig, type UserConfig } from "tsdown";

// `dependencies` load from node_modules when their feature is used; every other library is bundled.
const library: UserConfig = {
  entry: {
    index: "src/index.ts",
    evaluators: "src/evaluators/index.ts",
    stats: "src/stats/index.ts",
    vitest: "src/vitest/index.ts",
    local: "src/models/local/index.ts",
    cli: "src/cli/bin.ts",
    empty: "src/project/empty.ts",
    "lock-thread": "src/queue/lock-thread.ts",
  },
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  // Bundled libraries import a bare "stream", which Vitest can take for a path when this package is linked.
  nodeProtocol: true,
  deps: { onlyBundle: false },
  dts: true,
  // Left alone, a run would load a hundred small chunks. Each group takes its modules and all that they import.
  outputOptions: {
    codeSplitting: {
      groups: [
        { name: "library", test: /src[\\/]index\.ts$/, priority: 2 },
        { name: "run-command", test: /src[\\/]cli[\\/]run\.ts$/, priority: 1 },
      ],
    },
  },
  plugins: [license({ thirdParty: { output: "dist/THIRD_PARTY_NOTICES.txt" } })],
};

// The hooks' thread shares no memory with the main one, so it gets one small file of its own.
const hooksThread: UserConfig = {
  ...library,
  entry: { "hooks-thread": "src/project/hooks-thread.ts" },
  dts: false,
  outputOptions: {},
  plugins: [],
};

// Applications ship this one, in any runtime, so it shares no chunk with the rest.
const track: UserConfig = { ...hooksThread, entry: { track: "src/models/track-entry.ts" }, dts: true };

// Most runs never need secretlint's rules, which would add a sixth to the library's load time.
const tokenRules: UserConfig = {
  ...hooksThread,
  entry: { "token-rules": "src/values/secrets/token-rules.ts" },
  format: "cjs",
  plugins: [license({ thirdParty: { output: "dist/token-rules.NOTICES.txt" } })],
};

const styles = [
  "base",
  "controls",
  "layout",
  "views",
  "charts",
  "trial-table",
  "trial",
  "timeline",
  "label",
  "causes",
].map((name) => readFileSync(`src/viewer/page/styles/${name}.css`, "utf8"));

// The viewer's page is one script, styles included, which the server and the static report both inline.
const page: UserConfig = {
  entry: { page: "src/viewer/page/main.tsx" },
  outDir: "dist/viewer",
  platform: "browser",
  target: "es2023",
  format: "iife",
  outputOptions: { entryFileNames: "[name].js" },
  minify: true,
  dts: false,
  define: { STYLES: JSON.stringify(styles.join("\n").replace(/\/\*.*?\*\/|\n\s*/gs, " ")) },
  env: { NODE_ENV: "production" },
  // The page shares helpers with the library, and none of those that it calls needs Node.
  deps: { onlyBundle: false, neverBundle: [/^node:/] },
  treeshake: { moduleSideEffects: false },
  plugins: [license({ thirdParty: { output: "dist/viewer/THIRD_PARTY_NOTICES.txt" } })],
};

export default defineConfig([library, hooksThread, track, tokenRules, page]);
