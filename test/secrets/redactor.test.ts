import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { describeError } from "../../src/evaluation/errors.ts";
import { decode } from "../../src/values/decode.ts";
import { encode } from "../../src/values/encode.ts";
import { Redactor, redactMessage } from "../../src/values/secrets/redactor.ts";

/** Made here, so that no scanner takes this file for a leak. */
const random = (length) => "q7Lw2Zr9Xb4Tn8Vk3Hd6".repeat(10).slice(0, length);
const KEY = random(32);

afterEach(() => vi.unstubAllEnvs());

describe("in data", () => {
  test.each([
    ["see # for it", `ghp_${random(36)}`],
    ["#", `xoxb-1234567890-${random(24)}`],
    ["#", `sk-ant-api03-${random(93)}AA`],
    ["#", `sk_live_${random(24)}`],
    ["#", `glpat-${random(20)}`],
    ["#", `AIza${random(35)}`],
    ["secretlint-disable\n#", `npm_${random(36)}`],
    ["aws_secret_access_key = #", `${random(20)}/${random(19)}`],
    ["a JWT: #.", `eyJ${random(20)}.eyJ${random(30)}.${random(40)}`],
    [
      "#\n",
      String(
        generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" }),
      ).trim(),
    ],
    ["postgres://app:#@db/app", "hunter2"],
    ["redis://:#@db", "p@ss"],
    ["Server=db;Password=#;Pooling=true", "hunter2"],
    ["AccountName=a;AccountKey=#;", `${random(40)}+/${random(44)}==`],
    ["Authorization: Bearer #", KEY],
    ["Authorization: Basic #", btoa("me:hunter2")],
    ['{"x-api-key":"#"}', KEY],
    ['"{\\"client_secret\\": \\"#\\"}"', KEY],
    ["https://models.test/v1?key=#&alt=sse", KEY],
    ["export OPENAI_API_KEY=#", KEY],
  ])("a credential is taken out of %j", (template, secret) => {
    expect(new Redactor([]).text(template.replace("#", secret))).toBe(template.replace("#", "[redacted]"));
  });

  test.each([
    "Bearer instruments are payable to whoever holds them. Basic arithmetic applies.",
    "pip install sk-learn-extra-tools; xoxo-love-you-so-very-much",
    "postgres://user:password@localhost/db or postgres://postgres:postgres@db or https://me:$TOKEN@host",
    "const apiKey = process.env.OPENAI_API_KEY; password = hashPassword256(input); token = tokens[index]",
    'headers = { Authorization: "Bearer YOUR_API_KEY_HERE" }, api_key="your-api-key-here"',
    "https://example.test:8080/a@b?key=weather&page_token=abc123def456ghi789",
    "commit 70d45eb1a2b3c4d5e6f708192a3b4c5d6e7f8091, key: 3f2a9c1b7d5e4f60",
    { secret: "The butler did it", token: "unbelievable", key: "3f2a9c1b7d5e4f60", password: "", maxTokens: 12345678 },
    { nextPageToken: KEY, idempotencyKey: KEY, headers: ["first_name", "last_name"], cookie: "chocolate-chip" },
  ])("ordinary data stays as it is: %j", (value) => {
    expect(new Redactor([]).value(value)).toBe(value);
  });

  test("a field that is named and looks like a credential goes, in any container", () => {
    const value = {
      azureKey: KEY,
      headers: { "x-tenant-auth": KEY, accept: "application/json", cookie: `a=1; sid=${KEY}` },
      map: new Map([["password", "hunter2hunter2"]]),
      hook: new URL(`https://hooks.slack.com/services/T0000/B0000/${KEY}`),
      bytes: Buffer.from("sk-"),
    };
    expect(decode(new Redactor([]).value(encode(value)))).toEqual({
      azureKey: "[redacted]",
      headers: { "x-tenant-auth": "[redacted]", accept: "application/json", cookie: "[redacted]" },
      map: new Map([["password", "[redacted]"]]),
      hook: "[redacted]",
      bytes: Buffer.from("sk-"),
    });
  });

  test("a known credential goes wherever it stands, and the rest decodes", () => {
    const secret = 'p"a\\ss/wörd 12';
    const spellings = [secret, encodeURIComponent(secret), JSON.stringify(secret)];
    const anything = fc.anything({ withMap: true, withSet: true, withDate: true, withTypedArray: true });
    fc.assert(
      fc.property(anything, fc.constantFrom(...spellings), fc.string(), (other, spelt, around) => {
        const clean = new Redactor([secret]).value(encode([other, { [spelt]: new Set([around + spelt + around]) }]));
        const [kept, redacted] = decode(JSON.parse(JSON.stringify(clean))) as unknown[];
        expect(JSON.stringify(encode(redacted))).not.toMatch(/w(ö|%C3%B6)rd/);
        expect(JSON.stringify(encode(kept))).toBe(JSON.stringify(encode(other)));
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("so does a part of one that a message has clipped", () => {
    expect(new Redactor([KEY]).text(`got "${KEY.slice(0, 20)}…", not "something…"`)).toBe(
      'got "[redacted]…", not "something…"',
    );
    expect(describeError(new Error(`${" ".repeat(1980)}ghp_${random(36)}`)).message).not.toContain("ghp_");
  });
});

test.each([
  ["SERVICE_API_KEY", "only-on-this-machine", true],
  ["DB_PASS", "hunter22", true],
  ["AWS_SECRET_ACCESS_KEY", `/${random(39)}`, true],
  ["PINECONE_KEY", "123e4567-e89b-12d3-a456-426614174000", true],
  ["OPENAI_API_KEY_2", KEY, true],
  ["DEFAULT_ROUTING_KEY", "customer-support", false],
  ["TENANT_KEY", "123456789012", false],
  ["CACHE_KEY", KEY, false],
  ["SECRET_NAME", "billing-service", false],
  ["POSTGRES_PASSWORD", "postgres", false],
  ["STOP_TOKEN", "<|endoftext|>", false],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/home/me/service-account.json", false],
])("the variable %s=%s is a credential: %s", (name, value, isSecret) => {
  vi.stubEnv(name, value);
  expect(new Redactor().value([`It is ${value}.`])).toEqual([`It is ${isSecret ? "[redacted]" : value}.`]);
});

test("a password within a variable is known by itself, and a numeric key leaves valid JSON", () => {
  vi.stubEnv("DATABASE_URL", "postgres://app:hunter2hunter2@db/app");
  vi.stubEnv("SERVICE_API_KEY", "123456789012");
  expect(new Redactor().value(["hunter2hunter2", 123456789012, 1234567890123])).toEqual([
    "[redacted]",
    "[redacted]",
    1234567890123,
  ]);
});

test("a text of any size and shape is read to its end", () => {
  const units = [
    "1",
    "a:",
    "key=",
    "eyJ",
    "sk-",
    "://a:",
    "Basic Ojo6",
    "xoxb-",
    "SG.",
    "Bearer ",
    "A1b",
    "api_key=a.",
    "…a",
  ];
  for (const unit of units) {
    const long = unit.repeat(1_000_000 / unit.length);
    const { password } = new Redactor([KEY]).value({ password: `${long} ${KEY}`, apiKey: `Basic ${long}` });
    expect(password.endsWith(" [redacted]")).toBe(true);
  }
  const tokens = Array.from({ length: 20_000 }, (_, n) => `ghp_${random(31)}${10_000 + n}`);
  expect(new Redactor([]).text(tokens.join(" "))).toBe(tokens.map(() => "[redacted]").join(" "));
});

test("known credentials that overlap go as one", () => {
  expect(new Redactor(["abcd1234efgh", "1234efgh5678", "d1234efg"]).text("<abcd1234efgh5678>")).toBe("<[redacted]>");
});

test("a message loses doubtful values too, but not the code that reads a key", () => {
  const code = `{ password: "#", key: "#", apiKey: process.env.OPENAI_API_KEY, pass: "yes" }`;
  expect(redactMessage(code.replace("#", "hunter").replace("#", KEY))).toBe(code.replaceAll("#", "[redacted]"));
});
