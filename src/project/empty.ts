// What `server-only` resolves to. The package throws unless a bundler replaces it, and an evaluation is server code.
export {};
