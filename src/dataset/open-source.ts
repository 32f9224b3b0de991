import { extname } from "node:path";
import { readTable } from "./read-table.ts";
import { refusal, type Source, type SourceOptions } from "./source.ts";

const FORMAT_OPTIONS = [
  ["sheet", /^\.xls/, "a workbook"],
  ["columns", /^\.(csv|tsv|tab|txt|xls.)$/, "a CSV, TSV or XLSX table"],
  ["encoding", /^(?!\.xls|\.parquet)/, "a text file"],
] as const;

/** Among several files, an option for one format is for those that have it. If none has, opening refuses it. */
export function optionsForFile<O extends SourceOptions>(options: O, path: string, files: readonly string[]): O {
  const unfit = FORMAT_OPTIONS.filter(([, extensions]) => {
    const fits = (file: string): boolean => extensions.test(extname(file).toLowerCase());
    return !fits(path) && files.some(fits);
  });
  return { ...options, ...Object.fromEntries(unfit.map(([option]) => [option, undefined])) };
}

/** Picks the reader by extension, and loads only its library. */
export async function openSource(path: string, options: SourceOptions): Promise<Source> {
  const extension = extname(path).toLowerCase();
  for (const [option, extensions, files] of FORMAT_OPTIONS)
    if (options[option] !== undefined && !extensions.test(extension))
      throw refusal(path, undefined, `The "${option}" option is only for ${files}. Remove it.`, { code: "bad-option" });
  switch (extension) {
    case ".jsonl":
    case ".ndjson":
      return (await import("./formats/json.ts")).openJsonLines(path, options);
    case ".json":
      return (await import("./formats/json.ts")).openJson(path, options);
    case ".yaml":
    case ".yml":
      return (await import("./formats/yaml.ts")).openYaml(path, options);
    case ".parquet":
      return (await import("./formats/parquet.ts")).openParquet(path);
    case ".csv":
    case ".tsv":
    case ".tab":
    case ".txt":
    case ".xlsx":
    case ".xlsm":
      return readTable(path, options);
    default:
      throw refusal(
        path,
        undefined,
        `The extension "${extension}" names no known format. Save it as .csv, .tsv, .xlsx, .json, .jsonl, .yaml or .parquet.`,
      );
  }
}
