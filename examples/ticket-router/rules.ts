export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]+/g) ?? [];

/** "billing: charged, invoice" gives the words of the queue "billing". */
export function readRules(text: string): Map<string, string[]> {
  return new Map(
    text
      .split("\n")
      .map(wordsOf)
      .map(([queue = "", ...words]) => [queue, words]),
  );
}
