/** An arrow function's parameters, where each is a name or a list of fields. */
const PARAMETERS = /^(?:async\s*)?(?:\(([\w\s,:{}]*)\)|(\w+))\s*=>/;

/**
 * Whether a function may get hold of its argument at this place as a whole, and so spread it. The `trial` of
 * `({ output }) => …` is out of its reach, as is the context of `(input) => …`.
 */
export function maySpread(fn: object, place: number): boolean {
  const [, listed, only] = PARAMETERS.exec(Function.prototype.toString.call(fn)) ?? [];
  const parameters = (listed ?? only)?.replace(/\{[^{}]*\}/g, "").split(",");
  return !parameters || /[{}]/.test(parameters.join()) || Boolean(parameters[place]?.trim());
}
