import { describeError, errorText, PlumblineError, RefusalError } from "../../evaluation/errors.ts";
import { type Dataset, isSampleFile, type Sample, type SampleRow } from "../../evaluation/sample.ts";
import { count, preview } from "../../values/text.ts";

/** Any kind of dataset, as rows with places. */
export interface DatasetReader {
  /** The file, if the dataset is one. */
  readonly path: string | undefined;
  place(position: number): string;
  /** Hands over each row as it comes, since a generator may reuse one object for all of them. */
  read(visit: (row: SampleRow<unknown>) => void): Promise<void>;
}

export async function openDataset(
  dataset: Dataset<Sample>,
  name: string,
  evalFile: string | undefined,
): Promise<DatasetReader> {
  let seen = 0;
  const explain = (error: unknown): never => {
    if (PlumblineError.is(error)) throw error;
    const when = seen > 0 ? `broke off after ${count(seen, "sample")}` : "could not be read";
    throw new RefusalError(`The dataset of "${name}" ${when}: ${errorText(describeError(error))}`, {
      code: "bad-dataset",
      cause: error,
    });
  };
  const samples = await (async () => (typeof dataset === "function" ? dataset() : dataset))().catch(explain);

  if (
    typeof samples !== "object" ||
    samples === null ||
    !(Symbol.iterator in samples || Symbol.asyncIterator in samples)
  ) {
    throw new RefusalError(
      `The dataset function of "${name}" returned ${preview(samples)}. It must return an array or an iterable of samples.`,
      { code: "bad-dataset" },
    );
  }
  const readAll: DatasetReader["read"] = async (visit) => {
    if (isSampleFile(samples)) {
      for await (const rows of samples.rows({ evalFile })) for (const row of rows) visit(row);
    } else if (Symbol.iterator in samples) {
      for (const sample of samples) visit({ position: ++seen, sample });
    } else {
      for await (const sample of samples) visit({ position: ++seen, sample });
    }
  };
  return {
    path: isSampleFile(samples) ? samples.path : undefined,
    place: (position) => (isSampleFile(samples) ? samples.place(position) : `sample ${position}`),
    read: (visit) => readAll(visit).catch(explain),
  };
}
