import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/project.ts";
import { evalFile, expectToPass, linkRealPackages, realPackages } from "./support.ts";

test.skipIf(!realPackages).each([{}, { type: "module" }])(
  "a Next.js route handler loads unedited: %j",
  async (type) => {
    const app = project({
      "package.json": JSON.stringify({ dependencies: { next: "*" }, ...type }),
      "tsconfig.json": JSON.stringify({
        compilerOptions: {
          target: "ES2017",
          module: "esnext",
          moduleResolution: "bundler",
          isolatedModules: true,
          jsx: "preserve",
          plugins: [{ name: "next" }],
          paths: { "@/*": ["./src/*"] },
        },
        include: ["next-env.d.ts", "**/*.ts", "**/*.tsx"],
      }),
      ".env": "MODEL=shared\nZONE=eu\nREGION=$ZONE",
      ".env.local": "MODEL=local",
      "src/lib/prompt.md": "# Be `brief`",
      "src/lib/tone.txt": "kind",
      "src/lib/page.html": "<p>",
      "src/lib/badge.tsx": 'import Link from "next/link"; export const badge = <Link href="/">home</Link>;',
      "src/lib/answer.ts": `import "server-only";
      import { cache } from "react";
      import prompt from "./prompt.md"; import tone from "@/lib/tone.txt"; import page from "@/lib/page.html?raw";
      export const answer = cache(async (question: string) => [question, prompt, tone, page, process.env.MODEL, process.env.REGION]);`,
      "src/app/api/chat/[id]/route.ts": `import { type NextRequest, NextResponse } from "next/server";
      import { headers } from "next/headers"; import { notFound } from "next/navigation"; import { revalidatePath } from "next/cache";
      import { answer } from "@/lib/answer"; import { badge } from "@/lib/badge";
      export const runtime = "nodejs";
      export async function POST(request: NextRequest) {
        const helpers = [headers, notFound, revalidatePath].map((helper) => typeof helper);
        return NextResponse.json([...(await answer((await request.json()).question)), badge.props.href, ...new Set(helpers), /route.ts:\\d+/.exec(new Error().stack)[0]]);
      }`,
      "evals/chat.eval.ts": evalFile({
        head: 'import { NextRequest } from "next/server"; import { POST } from "@/app/api/chat/[id]/route";',
        actual: `(await POST(new NextRequest("http://localhost/api/chat/1", { method: "POST", body: '{"question":"why"}' }))).json()`,
        expected: ["why", "# Be `brief`", "kind", "<p>", "local", "eu", "/", "function", "route.ts:7"],
      }),
    });
    linkRealPackages(app, "next", "react", "react-dom", "server-only");
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("NODE_ENV", undefined);
    await expectToPass(app);
  },
);

test.skipIf(!realPackages).each(["", "development", "production", "test"])(
  "env files give what Next.js reads from them when NODE_ENV is '%s'",
  async (mode) => {
    const names = ["development", "production", "test"].flatMap((each) => [`.env.${each}.local`, `.env.${each}`]);
    const files = [...names, ".env.local", ".env"];
    // Each pair of files shares a variable, which shows which of the two wins.
    const variables = (a) => files.map((_, b) => `PAIR_${Math.min(a, b)}_${Math.max(a, b)}=${files[a]}`).join("\n");
    const print = `console.log("RESULT", JSON.stringify(Object.entries(process.env).filter(([name]) => name.startsWith("PAIR_")).sort()));`;
    const app = project({
      ...Object.fromEntries(files.map((file, at) => [file, variables(at)])),
      "next.cjs": `require("@next/env").loadEnvConfig(".", ${mode !== "production"}); ${print}`,
      "a.eval.ts": evalFile({ head: print }),
    });
    linkRealPackages(app, "@next");
    const options = { env: { NODE_ENV: mode } };
    const outputs = await Promise.all([app.node(["next.cjs"], options).done, app.start(["run"], options).done]);
    const [next, cli] = outputs.map(({ text }) => JSON.parse(/RESULT (.*)/.exec(text)[1]));
    expect(cli).toEqual(next);
  },
);

test.each(["module", "commonjs"])("text files and server-only load in a project of type %s", async (type) => {
  const app = project({
    "package.json": JSON.stringify({ type }),
    "prompt.md": '\uFEFF"é" $& \\n `x`\u2028',
    "code.ts": "export const a: number = 1;",
    "old.cjs": 'require("server-only"); module.exports = require("./note.txt");',
    "note.txt": "note",
    "a.eval.ts": evalFile({
      head: 'import "server-only"; import prompt from "./prompt.md"; import code from "./code.ts?raw"; import note from "./old.cjs";',
      actual: "[prompt, code, note]",
      expected: ['"é" $& \\n `x`\u2028', "export const a: number = 1;", "note"],
    }),
  });
  await expectToPass(app);
});
