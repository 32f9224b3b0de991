import { describeError, errorText } from "../evaluation/errors.ts";
import { copyData } from "../values/copy.ts";
import { isPlainObject, isPromiseLike, mapEntries } from "../values/json.ts";
import { preview } from "../values/text.ts";
import { listNames, looseName, respeller } from "./names.ts";
import { type Convert, type Converter, MissingColumn, type Row, RowProblem, type Source } from "./source.ts";

/**
 * With a `map` and no schema. The first row shows which names `map` reads, so that a header in another case still
 * serves. A name that the file lacks is refused if it leaves part of every sample undefined. A table shows that in its
 * first row, but JSON and YAML only at their end, since any row may have a key that the others lack.
 */
export function byMapAlone({ kind, mayLackHeader }: Source, map: Convert): Converter {
  const mapped = checkedMap(map);
  let respell: Convert | undefined;
  let firstKeys: string[] = [];
  // The names that no row so far has had, and the parts that every sample so far has left undefined.
  let absent: string[] = [];
  let undefinedParts: string[] = [];
  const seemsMisspelt = (): boolean => absent.length > 0 && undefinedParts.length > 0;

  async function learnFrom(first: Row): Promise<unknown> {
    const reads: Reads = { names: new Set(), listsKeys: false };
    const watchedSample = await mapped(watched(first, reads));
    // A map that goes by position never misses a name, so nothing else would show that the first row was lost.
    if (reads.listsKeys && mayLackHeader) throw new MissingColumn("map reads the columns by position.");
    // The copy takes the watched row out of a sample that holds it.
    const sample = copyData(watchedSample as Row);
    const learnt = respeller([...reads.names].filter((name) => !(name in first)));
    firstKeys = Object.keys(first);
    absent = [...reads.names].filter((name) => !(name in learnt(first)));
    undefinedParts = undefinedPartsOf(sample);
    if (kind !== "document" && seemsMisspelt())
      throw new MissingColumn(`map reads ${listNames(absent)}, and the columns are ${listNames(firstKeys)}.`);
    respell = learnt;
    return sample;
  }

  async function mapAndRuleOut(row: unknown): Promise<unknown> {
    absent = absent.filter((name) => !(name in Object(row)));
    const sample = await mapped(row);
    const own = undefinedPartsOf(sample as Row);
    undefinedParts = undefinedParts.filter((part) => own.includes(part));
    return sample;
  }

  return {
    convert(raw) {
      const hasNumbers = kind === "table" && Object.values(raw as Row).some((cell) => typeof cell !== "string");
      const row = hasNumbers ? mapEntries(raw as Row, String) : raw;
      if (!respell) return isPlainObject(row) ? learnFrom(row) : mapped(row);
      return seemsMisspelt() ? mapAndRuleOut(respell(row)) : mapped(respell(row));
    },
    fileProblem: () =>
      kind === "document" && seemsMisspelt()
        ? `map reads ${listNames(absent)}, which no row has, and leaves ${listNames(undefinedParts)} undefined in every sample. The first row's keys are ${listNames(firstKeys)}. Correct the name, or give it a default with ??.`
        : undefined,
  };
}

/** What a `map` asked of a row. */
interface Reads {
  readonly names: Set<string>;
  listsKeys: boolean;
}

/** A view of `row` that answers to any spelling of its keys, and notes what is asked of it. */
function watched(row: Row, reads: Reads): Row {
  const keys = new Map(Object.keys(row).map((key) => [looseName(key), key]));
  const note = (name: string | symbol): string | symbol => {
    if (typeof name !== "string" || name in Object.prototype || name === "then" || name === "toJSON") return name;
    reads.names.add(name);
    return name in row ? name : (keys.get(looseName(name)) ?? name);
  };
  return new Proxy(row, {
    get: (_, name) => Reflect.get(row, note(name)),
    has: (_, name) => note(name) in row,
    ownKeys() {
      reads.listsKeys = true;
      return Reflect.ownKeys(row);
    },
  });
}

/** The parts of a sample that are set to undefined, as reading a misspelt name leaves them: "input.context". */
function undefinedPartsOf(sample: Row): string[] {
  const undefinedIn = (part: unknown, prefix: string): string[] =>
    isPlainObject(part) ? Object.keys(part).flatMap((key) => (part[key] === undefined ? prefix + key : [])) : [];
  return [
    ...["expected", "output"].filter((field) => field in sample && sample[field] === undefined),
    ...undefinedIn(sample.input, "input."),
    ...undefinedIn(sample.expected, "expected."),
  ];
}

/** `map`, with what it throws, or a result that is no sample, turned into a `RowProblem`. */
export function checkedMap(map: Convert): Convert {
  const fail = (error: unknown): never => {
    throw new RowProblem(`map threw: ${errorText(describeError(error))}`);
  };
  const check = (sample: unknown, row: unknown): unknown => {
    if (typeof sample !== "object" || sample === null)
      throw new RowProblem(`map returned ${preview(sample, 40)}. Return a sample: (row) => ({ input: … }).`);
    if ((sample as Row).input !== undefined) return sample;
    throw new MissingColumn(`map gave no "input". The columns are ${listNames(Object.keys(Object(row)))}.`);
  };
  return (row) => {
    let sample: unknown;
    try {
      sample = map(row);
    } catch (error) {
      fail(error);
    }
    return isPromiseLike(sample) ? sample.then((value) => check(value, row), fail) : check(sample, row);
  };
}
