import { describeError, errorText, PlumblineError } from "../evaluation/errors.ts";
import { plain } from "../reporters/terminal/plain.ts";
import { redactMessage } from "../values/secrets/redactor.ts";

/** Bound now, before `reserveStdout` or users' code can replace it. */
const write = process.stdout.write.bind(process.stdout);

export function print(text: string): void {
  write(text.endsWith("\n") ? text : `${text}\n`);
}

export function printJson(document: unknown): void {
  print(JSON.stringify(document, null, 2));
}

/** Says something that isn't the command's result. */
export function tell(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

/** A refusal or a misuse, in the shape of a command's result. */
export function refusal(error: unknown): { status: "invalid"; error: string; runs: []; comparisons: [] } {
  const text = PlumblineError.is(error) ? error.message : errorText(describeError(error));
  // A refusal may quote an argument, and that may be a URL with a password.
  return { status: "invalid", error: redactMessage(text), runs: [], comparisons: [] };
}

export function printFailure(error: unknown, json: boolean): void {
  const document = refusal(error);
  tell(`plumbline: ${document.error}`);
  if (json) printJson(document);
}

/** Resolves when all that was printed has left the process. */
export async function flushed(): Promise<void> {
  await Promise.all([new Promise((done) => write("", done)), new Promise((done) => process.stderr.write("", done))]);
}
