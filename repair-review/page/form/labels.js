// What fields are called: by their descriptions, or else by their keys in words.

import { spoken } from "../ui/words.js";

/** @import { Draft } from "../record/draft.js" */
/** @import { Shape } from "../record/shape.js" */
/** @import { Path } from "../wire.js" */

/** @type {Map<string, string>} By column, as in `lines.*.amount`. */
let labels = new Map();

/** @param {Record<string, string>} given */
export function useLabels(given) {
  labels = new Map(Object.entries(given));
}

/** @param {Path} path */
const columnOf = (path) => path.map((step) => (typeof step === "number" ? "*" : step)).join(".");

/** @type {(path: Path, draft: Draft) => string} */
function stepName(path, draft) {
  const step = path.at(-1);
  if (step === undefined) return "Record";
  if (typeof step === "string") return labels.get(columnOf(path)) ?? spoken(step);
  const position = draft.positionOf(path);
  return position < 0 ? "a row" : `row ${position + 1}`;
}

/** @type {(path: Path, draft: Draft) => string} */
export const labelOf = (path, draft) => stepName(path, draft).replace(/^./u, (first) => first.toUpperCase());

/**
 * The label with those above it, as in "Lines, row 2, Amount".
 * @type {(path: Path, draft: Draft) => string}
 */
export const fullLabelOf = (path, draft) =>
  path.map((_, depth) => stepName(path.slice(0, depth + 1), draft)).join(", ") || "Record";

/** @param {string} column */
export function columnName(column) {
  if (column === "root") return "Whole record";
  const steps = column.split(".");
  const names = steps.map((step, depth) => labels.get(steps.slice(0, depth + 1).join(".")) ?? spoken(step));
  return names.filter((_, depth) => steps[depth] !== "*").join(" › ");
}

/**
 * What a description says besides its label, without what only the model is asked for.
 * @type {(shape: Shape, label: string) => string}
 */
export function helpOf({ description }, label) {
  const lines = description.split("\n").filter((line) => !/^(Rule: |Must stand in the source)/.test(line));
  const text = lines.join(" ").trim();
  return text.toLowerCase().startsWith(label.toLowerCase()) ? text.slice(label.length).replace(/^[.\s]+/, "") : text;
}
