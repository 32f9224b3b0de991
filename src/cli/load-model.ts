import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { RefusalError } from "../evaluation/errors.ts";
import { checkModel, type Model } from "../models/model.ts";
import { importModule } from "../project/load.ts";

/** The default export of the file that `--model` names. */
export async function loadModel(file: string): Promise<Model> {
  if (!existsSync(file)) {
    throw new RefusalError(
      `--model names a file that exports a model, such as: export default openai("gpt-5-mini"). There is no file ${file}.`,
      { code: "missing-file", data: { path: file } },
    );
  }
  const model = (await importModule(resolve(file))).default;
  checkModel(model, `--model, as the default export of ${file},`);
  return model;
}
