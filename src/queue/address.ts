import { RefusalError } from "../evaluation/errors.ts";

export interface Address {
  /** May hold the password, so it is never shown. */
  readonly url: string;
  /** "Redis at host:port". */
  readonly name: string;
}

/** A refusal doesn't repeat the text, since there is no telling which part of a malformed URL is the password. */
export function readAddress(text: string): Address {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !isWellFormed(url)) {
    throw new RefusalError(
      "--queue must be redis://[[user]:password@]host[:port][/database], or rediss:// for TLS. Percent-encode any of / ? # @ % in the password.",
      { code: "bad-option" },
    );
  }
  url.password ||= encodeURIComponent(process.env.PLUMBLINE_QUEUE_PASSWORD ?? "");
  return { url: url.href, name: `Redis at ${url.hostname}:${url.port || 6379}` };
}

function isWellFormed({ protocol, hostname, username, password, pathname, search, hash }: URL): boolean {
  return (
    /^rediss?:$/.test(protocol) &&
    hostname !== "" &&
    /^(\/\d*)?$/.test(pathname) &&
    !(search + hash).includes("@") &&
    !/%(?![0-9a-f]{2})/i.test(username + password)
  );
}
