import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../../../reporters/format.ts";
import { linkWith } from "../route.ts";

interface SomeProps<T> {
  items: readonly T[];
  first: number;
  /** Is told how many are now shown. */
  onMore?: ((limit: number) => void) | undefined;
  children(shown: readonly T[]): ComponentChildren;
}

/** The first few of a long list, and a button for more. */
export function Some<T>({ items, first, onMore, children }: SomeProps<T>) {
  const [limit, setLimit] = useState(first);
  const showMore = (): void => {
    setLimit(limit * 5);
    onMore?.(limit * 5);
  };
  return (
    <>
      {children(items.slice(0, limit))}
      {items.length > limit && (
        <button type="button" class="more" onClick={showMore}>
          Show more ({formatCount(items.length - limit)} left)
        </button>
      )}
    </>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  options: readonly (readonly [value: string, text: string])[];
  onChange(value: string): void;
}

export function Choice({ label, value, options, onChange }: ChoiceProps) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface TabsProps {
  label: string;
  tabs: readonly { name: string; count: number | undefined; href: string; isCurrent: boolean }[];
}

export function Tabs({ label, tabs }: TabsProps) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ name, count, href, isCurrent }) => (
        <a key={name} href={href} aria-current={isCurrent}>
          {name} <span class="quiet">{count === undefined ? "" : formatCount(count)}</span>
        </a>
      ))}
    </nav>
  );
}

/** A filter in force. A click takes its parameter out of the address. */
export function Chip({ text, param }: { text: string; param: string }) {
  return (
    <a class="chip" href={linkWith({ [param]: undefined })} aria-label={`Remove the filter: ${text}`}>
      <span class="clipped">{text}</span> ×
    </a>
  );
}

/** Handles keys that are pressed alone and outside a field. `handle` says whether it took the key. */
export function useKeys(handle: (key: string, isHeld: boolean) => boolean): void {
  const latest = useRef(handle);
  latest.current = handle;
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).matches("input:not([type=checkbox]), select, audio, video");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if (latest.current(event.key, event.repeat)) event.preventDefault();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
