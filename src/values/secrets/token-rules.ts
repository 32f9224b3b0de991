// Built as a CommonJS file of its own, "#token-rules", so that it can be loaded on first use without waiting.

export { rules } from "@secretlint/secretlint-rule-preset-recommend";
