// The library's names, as a clerk would say them.

import { Figure, Rows } from "../record/json.js";
import { h } from "./dom.js";

/** @import { Value } from "../record/json.js" */

/** @type {Record<string, [name: string, tone: string, meaning: string]>} */
const STATUSES = {
  information_absent: ["Value missing", "doubt", "The model did not find a required value in the document."],
  source_conflict: ["Contradiction", "doubt", "The document seems to contradict itself."],
  unverified: ["Not verified", "doubt", "The model read a value that was not found in the document."],
  disputed_repair: ["Two readings", "doubt", "The model gave two readings, and nothing settled which is right."],
  rows_missed: ["Rows missing", "doubt", "A line of the document seems to hold a row that the record lacks."],
  low_confidence: ["Unsure", "doubt", "The record keeps every rule, but the model was unsure of it."],
  circuit_breaker_tripped: ["Out of attempts", "problem", "Every attempt of the model broke a rule."],
  stalled: ["Stalled", "problem", "The model gave the same failing reply twice."],
  refused: ["Refused", "problem", "The model declined to read the document."],
  budget_spent: ["Out of tokens", "problem", "The model ran out of tokens before the record was valid."],
  needs_review: ["For review", "doubt", "The record breaks a rule that calls for a person's look."],
  error: ["Not read", "problem", "The document could not be read, so there is no record."],
  sampled: ["Spot check", "good", "This record passed, and was drawn at random to be checked."],
};

/** @type {Record<string, string>} */
const CODES = {
  absent: "Not in the document",
  conflict: "Contradiction",
  cross_field: "Values disagree",
  custom: "Own rule",
  enum_violation: "Not an allowed value",
  illegible: "Hard to read",
  low_confidence: "Low score",
  needs_review: "For review",
  regex_failed: "Wrong pattern",
  format: "Wrong format",
  length: "Wrong length",
  syntax: "Unreadable reply",
  truncated: "Reply cut off",
  type_mismatch: "Wrong type",
  ungrounded: "Not found in the text",
};

/**
 * `line_items` and `lineItems` as "Line items".
 * @param {string} name
 */
export function spoken(name) {
  const words = name.replace(/(?<=\p{Ll})\p{Lu}(?=\p{Ll})/gu, (capital) => ` ${capital.toLowerCase()}`);
  return words.replace(/(?<=[^_])_(?=[^_])/g, " ").replace(/^./u, (first) => first.toUpperCase());
}

/** @param {string} code */
export const codeName = (code) => CODES[code] ?? spoken(code);

/** @param {string} status */
export const statusName = (status) => STATUSES[status]?.[0] ?? spoken(status);

/** @param {string} status */
export const statusMeaning = (status) => STATUSES[status]?.[2] ?? "";

/** @param {string} status */
export const statusBadge = (status) =>
  h("span", { class: `badge ${STATUSES[status]?.[1] ?? "doubt"}` }, statusName(status));

/**
 * @param {Value | undefined} value
 * @returns {string}
 */
export function valueName(value) {
  if (value == null) return "no value";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "string") return value || "empty text";
  if (value instanceof Figure) return value.text;
  const parts = [...value.values()];
  if (value instanceof Rows) return parts.map(valueName).join("\n") || "no rows";
  const given = parts.filter((part) => part !== null);
  return given.map(valueName).join(" · ") || "no value";
}

/** @param {number} count */
export const figure = (count) => count.toLocaleString("en");

/** @type {(count: number, thing: string) => string} */
export const counted = (count, thing) => `${figure(count)} ${thing}${count === 1 ? "" : "s"}`;

/**
 * A document's folder and its name, by which it is known.
 * @type {(title: string) => [folder: string, name: string]}
 */
export function splitTitle(title) {
  // A slash is also a part of ids such as `FW/77`, so only a file's path is split.
  const [, folder = "", name = title] = title.match(/^(.*[/\\])([^/\\]+\.[a-z]\w{1,4}(?:[:#].*)?)$/is) ?? [];
  return [folder, name];
}

/** @param {{ title: string, item: string | null }} letter */
export const shortTitle = ({ title, item }) => h("bdi", { title }, splitTitle(title)[1], item && `, ${item}`);

/** @param {string} timestamp */
export function time(timestamp) {
  const text = new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return h("time", { datetime: timestamp }, text);
}
