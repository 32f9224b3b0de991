import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatBytes } from "../../../reporters/format.ts";
import type { FileIdentity } from "../../../values/file-ref.ts";
import type { Json } from "../../../values/json.ts";
import { count } from "../../../values/text.ts";
import { oneLine, shapeOf } from "../../shared/encoded.ts";
import { useBackend } from "../data/use-data.ts";
import { Some } from "./controls.tsx";
import { Text } from "./text.tsx";

/** By depth. Fewer further in, since the levels multiply. */
const FIRST_ENTRIES = [30, 12];
/** Anything deeper is drawn only when it is opened. */
const OPEN_DEPTH = 3;

const MAX_INLINE = 30;

const isBrief = (json: Json): boolean => !(json instanceof Object) && String(json).length <= 40;

/** An encoded value. */
export function Value({ json, depth = 0 }: { json: Json; depth?: number }) {
  const shape = shapeOf(json);
  const { fileUrl } = useBackend();
  if (shape.kind === "literal") return <code class="literal">{shape.text}</code>;
  if (shape.kind === "file") return <Media file={shape.file} url={fileUrl(shape.file.hash)} />;
  if (shape.kind === "text") {
    const mediaType = /^data:((?:image|audio)\/[\w.+-]+);base64,/.exec(shape.text)?.[1];
    return mediaType ? <Media file={{ mediaType }} url={shape.text} /> : <Text text={shape.text} />;
  }
  const entries = Object.entries<Json>(shape.kind === "list" ? shape.items : shape.fields);
  if (entries.length === 0) return <code class="literal">{shape.name ?? (shape.kind === "list" ? "[]" : "{}")}</code>;
  if (shape.kind === "list" && entries.length <= MAX_INLINE && shape.items.every(isBrief)) {
    return (
      <ul class="inline-list" title={shape.name}>
        {entries.map(([key, item]) => (
          <li key={key}>
            <Value json={item} />
          </li>
        ))}
      </ul>
    );
  }
  const tree = () => (
    <Some items={entries} first={FIRST_ENTRIES[depth] ?? 10}>
      {(shown) => (
        <dl class={`tree ${shape.kind}`} title={shape.name}>
          {shown.map(([key, item]) => (
            <div key={key}>
              <dt>{key}</dt>
              <dd>
                <Value json={item} depth={depth + 1} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Some>
  );
  if (depth < OPEN_DEPTH) return tree();
  return <Folded summary={oneLine(json, 60) || count(entries.length, "entry", "entries")}>{tree}</Folded>;
}

/** A disclosure whose content is drawn when it first opens. */
export function Folded({ summary, children }: { summary: ComponentChildren; children(): ComponentChildren }) {
  const [wasOpened, setOpened] = useState(false);
  return (
    <details class="folded" onToggle={() => setOpened(true)}>
      <summary>{summary}</summary>
      {wasOpened && children()}
    </details>
  );
}

function Media({ file, url }: { file: Partial<FileIdentity> & { mediaType: string }; url: string | undefined }) {
  const [isBroken, setBroken] = useState(false);
  const caption = [file.mediaType, file.size !== undefined && formatBytes(file.size)].filter(Boolean).join(", ");
  const kind = file.mediaType.split("/")[0];
  const Player = kind === "audio" || kind === "video" ? kind : undefined;
  const source = isBroken ? undefined : { src: url, onError: () => setBroken(true) };
  if (!url) return <span class="quiet">{caption}: the file is missing</span>;
  return (
    <figure class="media">
      {source && kind === "image" && <img {...source} alt={caption} />}
      {source && Player && <Player {...source} controls />}
      <figcaption>
        <a href={url} download={`${file.hash?.slice(0, 12) ?? kind}.${/\/(\w+)/.exec(file.mediaType)?.[1]}`}>
          {caption}
        </a>
        {isBroken && " is missing, or this browser can't show it"}
      </figcaption>
    </figure>
  );
}
