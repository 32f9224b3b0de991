import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { marked } from "marked";
import { repoRoot } from "../support/project.ts";

const manual = readdirSync(join(repoRoot, "docs")).map((name) => `docs/${name}`);

export const pages = ["README.md", "CHANGELOG.md", "examples/README.md", ...manual]
  .filter((name) => name.endsWith(".md"))
  .map((name) => ({ name, ...readPage(join(repoRoot, name)) }));

export function readPage(path) {
  const tokens: any[] = [];
  marked.walkTokens(marked.lexer(readFileSync(path, "utf8")), (token) => void tokens.push(token));
  const ofType = (...types) => tokens.filter(({ type }) => types.includes(type));
  const blocks = ofType("code").map(({ lang = "", text }) => {
    const [language, ...words] = lang.split(/\s+/);
    const { file, run, exit = 0 } = Object.fromEntries(words.map((word) => [...word.split("="), true]));
    return { language, text: `${text}\n`, file, run, exit: Number(exit) };
  });
  const shell = blocks.filter(({ language }) => /^(sh|bash|console|ya?ml)$/.test(language));
  return {
    path,
    blocks,
    links: ofType("link", "image").map(({ href }) => href),
    anchors: anchorsOf(ofType("heading")),
    commands: [...shell, ...ofType("codespan")].flatMap(({ text }) => commandsIn(text)),
  };
}

/** As GitHub names them. */
function anchorsOf(headings) {
  const slugs = headings.map(({ text }) =>
    text
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

function commandsIn(text) {
  const calls = text.replace(/\\\n/g, " ").matchAll(/(?:^\s*|npx |\$ |&& )plumbline ([a-z]+)(.*)/gm);
  return [...calls].map(([, name, rest]) => {
    const [own] = rest.replace(/"[^"]*"|'[^']*'/g, "").split(/ (?:#|&&|\|\|? [a-z])|;/);
    return { name, flags: own.match(/(?<![\w-])--[a-z][\w-]*/g) ?? [] };
  });
}

export function unnamedExamples({ blocks }) {
  return blocks.filter(({ language, file }) => /^(tsx?|typescript)$/.test(language) && !file).map(({ text }) => text);
}

/** The files that a page's links lead to, by their paths. */
export function linkedFiles({ path, links }) {
  return links.filter(isLocal).map((href) => targetOf(path, href).file);
}

const isLocal = (href) => !/^[a-z]+:/.test(href);

function targetOf(path, href) {
  const [file, anchor] = decodeURI(href).split("#");
  return { file: file ? resolve(dirname(path), file) : path, anchor };
}

export function brokenLinks({ path, links }) {
  return links.filter(isLocal).filter((href) => {
    const { file, anchor } = targetOf(path, href);
    return !existsSync(file) || (anchor && file.endsWith(".md") && !readPage(file).anchors.includes(anchor));
  });
}

/** `helpOf(command)` resolves to its --help, or to nothing when there is no such command. */
export async function unknownCommands({ commands }, helpOf) {
  const unknown = new Set();
  for (const { name, flags } of commands) {
    const help = await helpOf(name);
    if (!help) unknown.add(name);
    for (const flag of help ? flags : [])
      if (!new RegExp(`^ {2}(-\\w, )?${flag}\\s`, "m").test(help)) unknown.add(`${name} ${flag}`);
  }
  return [...unknown];
}
