import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, firefox } from "playwright-core";

const OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

/** The browsers that the page is tested in, as the system installs them. The first program is Debian's package. */
const BROWSERS = {
  Chromium: {
    programs: ["chromium", "chromium-browser", "google-chrome"],
    launch: (executablePath: string) => chromium.launch({ executablePath, args: ["--disable-gpu", ...OFFLINE] }),
  },
  Firefox: {
    programs: ["firefox-esr", "firefox"],
    // This channel drives a stock Firefox over WebDriver BiDi. From 1.65, Playwright sends a command that ESR 153 lacks.
    launch: (executablePath: string) => firefox.launch({ executablePath, channel: "moz-firefox" }),
  },
};

export type BrowserName = keyof typeof BROWSERS;

export const BROWSER_NAMES = Object.keys(BROWSERS) as BrowserName[];

export function browserPath(name: BrowserName): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => BROWSERS[name].programs.map((program) => join(folder, program)))
    .find((path) => existsSync(path));
}

export function launchBrowser(name: BrowserName): Promise<Browser> {
  const { programs, launch } = BROWSERS[name];
  const path = browserPath(name);
  if (!path) throw new Error(`${name} is not on PATH. On Debian: apt-get install ${programs[0]}`);
  return launch(path);
}
