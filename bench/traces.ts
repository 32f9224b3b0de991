// Reading OTLP files with loadTraces, against reading their lines and parsing the JSON. Usage: traces.ts [TRACES]
import { createReadStream, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { loadTraces } from "../dist/index.js";
import { peakMemory, race, report, scratchProject } from "./support/measure.ts";
import { saveTraces, TRACE_SHAPES } from "./support/otlp.ts";

const TRACES = Number(process.argv[2] ?? 100_000);

const root = scratchProject({
  "read.js": 'import { loadTraces } from "plumbline"; for await (const _ of loadTraces(process.argv[2]));',
});

for (const [name, shape] of Object.entries(TRACE_SHAPES)) {
  const part = saveTraces(join(root, "part.jsonl"), TRACES / 5, shape);
  const whole = saveTraces(join(root, "whole.jsonl"), TRACES, shape);
  const times = await race(
    {
      async parse() {
        for await (const line of createInterface({ input: createReadStream(whole) })) JSON.parse(line);
      },
      async read() {
        let answered = 0;
        for await (const { output } of loadTraces(whole)) if (output === "It is.") answered++;
        if (answered !== TRACES) throw new Error(`${answered} of ${TRACES} traces were read`);
      },
    },
    3,
  );
  report(`${name}: ${TRACES.toLocaleString("en")} traces`, times.read, " ms");
  report(`${name}: against parsing their JSON`, times.read / times.parse, "x", { atMost: 2 });
  report(`${name}: peak memory, a fifth of them`, peakMemory(root, ["read.js", part]), " MB");
  report(`${name}: peak memory, all of them`, peakMemory(root, ["read.js", whole]), " MB");
  for (const path of [part, whole]) rmSync(path);
}
