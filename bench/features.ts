// Each feature, as a whole command, through each interface that has it, at three sizes. The project is support/help-desk.ts.
// Words narrow it to some parts, sizes or interfaces: `reading 1000 CLI`. On Linux, `cpu` gives CPU time, for a
// busy machine. The viewer's times are in viewer.ts.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cliPath, compiled, LIBRARY_AND_VITEST, report, scratchProject, withProbe } from "./support/measure.ts";
import { saveTraces, TRACE_SHAPES } from "./support/otlp.ts";
import { withServer } from "./support/server.ts";
import { named, SIZES } from "./support/shapes.ts";

const words = process.argv.slice(2);
const INTERFACES = named(["CLI", "library", "Vitest"] as const, words);
type Commands = Partial<Record<(typeof INTERFACES)[number], readonly string[]>>;

/** Seconds of CPU that this process's ended children have used: fields 16 and 17 of its stat, in hundredths. */
function childrenCpu(): number {
  const [user, system] = readFileSync("/proc/self/stat", "utf8").replace(/.*\) /, "").split(" ").slice(13, 15);
  return (Number(user) + Number(system)) / 100;
}
const clock = words.includes("cpu") ? childrenCpu : () => performance.now() / 1000;

const cli = (line: string): Commands => ({ CLI: [cliPath, ...line.split(" ")] });
const library = (code: string): Commands => ({
  library: ["--input-type=module", "--eval", `import * as plumbline from "plumbline"; ${code}`],
});
const RUN = { ...cli("run"), ...LIBRARY_AND_VITEST.args };

const DESK = compiled("bench/support/help-desk.ts", "ESNext");
const PHRASES = {
  en: "My kettle came with a cracked lid, and I sent it back on Monday. ",
  de: "Die Bestellung über 49,90 € kam beschädigt an.\nBitte prüfen Sie das. ",
  ja: "注文した本が届きません。返金はいつですか。",
};

function ticket(n: number): string {
  const [locale, phrase] = Object.entries(PHRASES)[n % 5 < 3 ? 0 : (n % 5) - 2] as [string, string];
  const input = { n, question: `Order ${n}: ${phrase.repeat(1 + ((n * n) % 7))}` };
  const metadata = { account: `a${Math.floor(n ** 0.8)}`, locale };
  return `${JSON.stringify({ id: `T-${n}`, input, expected: `in ${n % 9} days`, metadata })}\n`;
}

/** By feature, the seconds of each interface at each size. */
const table: Record<string, Record<string, string>> = {};

class Project {
  readonly size: number;
  readonly root: string;
  readonly env: Record<string, string> = {};

  constructor(size: number) {
    this.size = size;
    const files = {
      "desk.js": DESK,
      "tickets.jsonl": Array.from({ length: size }, (_, n) => ticket(n)).join(""),
      "prompt.txt": "Answer the customer.",
    };
    this.root = scratchProject({ ...files, ...LIBRARY_AND_VITEST.files }, ["vitest", "zod"]);
  }

  write(name: string, text: string): void {
    writeFileSync(join(this.root, name), text);
  }

  /** Chooses the evaluation that later commands run. */
  use(call: string): void {
    this.write("a.eval.js", `import * as desk from "./desk.js"; export default desk.${call};`);
  }

  /** The path of the first stored run. */
  log(): string {
    const runs = join(this.root, ".plumbline/runs");
    return join(runs, readdirSync(runs).find((name) => name.endsWith(".jsonl")) as string);
  }

  run(args: readonly string[], expected = 0): { seconds: number; mb: number } {
    const probe = withProbe();
    const env = { ...process.env, ...this.env, ...probe.env };
    const start = clock();
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: this.root, env, stdio: [0, "ignore", "pipe"] });
    if (status !== expected) throw new Error(`node ${args.join(" ")} exited with ${status}:\n${stderr}`);
    return { seconds: clock() - start, mb: probe.peakMb() };
  }

  /** Adds a cell to the table, and gives the seconds of its first interface. */
  time(feature: string, commands: Commands, status = 0): number {
    const costs = INTERFACES.map((name) => commands[name] && this.run(commands[name], status));
    const cells = table[feature] ?? {};
    table[feature] = cells;
    cells[`${this.size} samples`] = costs.map((cost) => cost?.seconds.toFixed(2) ?? "-").join(" / ");
    cells["MB, at the last"] = Math.max(...costs.map((cost) => cost?.mb ?? 0)).toFixed(0);
    return costs.find(Boolean)?.seconds ?? Number.NaN;
  }
}

const PARSE_LINES = `import { createReadStream } from "node:fs"; import { createInterface } from "node:readline";
for await (const line of createInterface({ input: createReadStream(process.argv[2]) })) JSON.parse(line);`;

function reading(project: Project): void {
  project.use("tickets()");
  project.write("parse.js", PARSE_LINES);
  project.run([cliPath, "run"]);
  const parsing = project.time("parsing each line of the log", { library: ["parse.js", project.log()] });
  const latest = 'await plumbline.loadRun("latest")';
  project.time("run.trials()", library(`for (const trial of (${latest}).trials());`));
  const times = {
    explain: project.time("explain", { ...cli("explain latest"), ...library(`await plumbline.explain(${latest})`) }),
    ...Object.fromEntries(
      ["T-17", "--failed --where locale=de", "--failed", "--failed --json"].map((flags) => [
        `show ${flags}`,
        project.time(`show ${flags}`, cli(`show latest ${flags}`)),
      ]),
    ),
  };
  if (project.size === 100_000 && INTERFACES.includes("library"))
    for (const [command, seconds] of Object.entries(times))
      report(`${command}, against parsing the log of 100,000`, seconds / parsing, "x", { atMost: 2 });
  project.time("export --failed", cli("export latest --failed --out hard.jsonl"));
  project.time("label --export", cli("label latest --export sheet.csv"));
  project.time("report as HTML", cli("report latest --out report.html"));
}

function reuse(project: Project): void {
  project.use("tickets()");
  project.run([cliPath, "run"]);
  const first = project.log();
  truncateSync(first, Math.floor(statSync(first).size * 0.6));
  project.time("resume, from 60%", cli("run --resume"));
  project.time("baseline", cli("baseline"));
  project.time("rescore", cli("rescore latest"));
  project.time("run --failed", cli("run --failed"), 1);
  project.write("prompt.txt", "Answer the customer, and be brief.");
  project.time("run against the baseline, a tenth changed", RUN);
  project.time("show --regressed", cli("show latest --regressed"));
  project.time("compare", { ...cli(`compare ${first} latest`), ...library(`plumbline.compare("${first}", "latest")`) });
  project.write("desk.js", DESK.replace("A help desk", "Our help desk"));
  project.time("the same run with an edited judge", RUN);
}

function running(project: Project): void {
  project.use("tickets()");
  project.time("run, with a schema and a judge", RUN);
  project.time("run --stop-early", cli("run --stop-early"));
  project.use('tickets({ clusterBy: "account" })');
  project.time("run with clusterBy", RUN);
  project.use("variants()");
  project.time("run four variants", cli("run"));
  project.time("run --pick-best of them", cli("run --pick-best dated"));
}

function conversations(project: Project): void {
  project.use("conversations()");
  project.time("conversations of 3 simulated turns", RUN);
}

function traces(project: Project): void {
  saveTraces(join(project.root, "traces.jsonl"), project.size, TRACE_SHAPES["a tool loop"]);
  project.use("traces()");
  project.time("traces of a tool loop", RUN);
}

function capture(project: Project): Promise<void> {
  return withServer({ meanMs: 0, maxInFlight: 1000 }, 1, (url) => {
    project.env.BENCH_URL = url;
    project.use("httpCalls({ capture: false })");
    project.time("an HTTP model call each, not captured", cli("run"));
    project.use("httpCalls({ capture: true })");
    project.time("the same, captured", RUN);
  });
}

const PARTS = { running, reuse, reading, conversations, traces, capture };
for (const name of named(Object.keys(PARTS) as (keyof typeof PARTS)[], words)) {
  for (const size of named(SIZES, words)) {
    const project = new Project(size);
    await PARTS[name](project);
    rmSync(project.root, { recursive: true });
  }
}
console.log(`Seconds: ${INTERFACES.join(" / ")}`);
console.table(table);
