// Users' and models' text. It is only ever a text node, and each of its lines takes its own direction.

import { useState } from "preact/hooks";
import { formatCount } from "../../../reporters/format.ts";
import { clip } from "../../../values/text.ts";

const FIRST_CHARACTERS = 3000;
/** A Markdown code block, which may lack its end, or the rows of a Markdown table. */
const BLOCK = /(^ {0,3}```[\s\S]*?(?:^ {0,3}```[^\n]*\n?|(?![\s\S]))|(?:^ {0,3}\|[^\n]*\|[ \r]*$\n?){2,})/m;
/** An indented line that is no list item, a tab, columns lined up with spaces, or a table's rule. */
const LAYOUT = /\n {2,}(?![-*•] |\d+\. )\S|\t|\S {3,}\S|-{3}[ :]*[|+]|[\u2500-\u257f]/;

/** Whether some of a text reads rightly only in a fixed-width font. */
export const needsFixedWidth = (text: string): boolean => BLOCK.test(text) || LAYOUT.test(text);

export function Text({ text }: { text: string }) {
  const [limit, setLimit] = useState(FIRST_CHARACTERS);
  if (text === "") return <span class="quiet">empty text</span>;
  // Splitting puts the blocks at the odd places.
  const parts = clip(text, limit).split(BLOCK);
  return (
    <div>
      {parts.map(
        (part, at) =>
          part && (
            <div key={at} class={at % 2 === 1 ? "text code block" : LAYOUT.test(part) ? "text code" : "text"}>
              {part}
            </div>
          ),
      )}
      {text.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit * 10)}>
          Show more ({formatCount(text.length - limit)} characters left)
        </button>
      )}
    </div>
  );
}

/** What `oneLine` gave. Its lines run together, and keep their own directions. */
export function Excerpt({ text }: { text: string }) {
  return text.split("\n").flatMap((line, at) => [at > 0 && " ", <bdi key={at}>{line}</bdi>]);
}
