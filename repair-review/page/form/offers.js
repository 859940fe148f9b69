// The values and rows that one key puts into the record.

import { parse, parseIfAny, same } from "../record/json.js";
import { isRow, keyOf, parentOf } from "../record/path.js";
import { valueName } from "../ui/words.js";

/** @import { Draft } from "../record/draft.js" */
/** @import { Dispute, Path, Place, Reading } from "../wire.js" */

/**
 * @typedef {object} Option
 * @property {string} caption
 * @property {string} text
 * @property {Place[]} places
 * @property {() => void} take
 * @property {boolean} [isChosen]
 * @property {boolean} [isUnprinted]
 * @typedef {object} Offer Options, with the reason for showing them.
 * @property {"dispute" | "missed" | "clash" | "replaced" | "candidates"} kind
 * @property {Path} path
 * @property {string} reason
 * @property {Option[]} options
 */

const MOST_CANDIDATES = 4;

/**
 * @param {Draft} draft
 * @returns {Offer[]}
 */
export function offersOf(draft) {
  const offers = [...clashes(draft), ...disputes(draft), ...missedRows(draft), ...replacedValues(draft)];
  return [...offers, ...candidates(draft, offers)];
}

/** @type {(draft: Draft, path: Path, caption: string, reading: Reading) => Option} */
function optionOf(draft, path, caption, { json, places, is_printed }) {
  const value = parseIfAny(json);
  return {
    caption,
    text: value === undefined && isRow(path) ? "no such row" : valueName(value),
    places,
    take: () => draft.set(path, value),
    isChosen: same(value, draft.get(path)),
    isUnprinted: is_printed === false,
  };
}

/** @type {(draft: Draft) => Offer[]} */
const clashes = (draft) =>
  draft.work.clashes.map(({ path, json, who }) => {
    const other = optionOf(draft, path, "Use instead", { json, places: [], is_printed: null });
    const take = () => draft.edit({ op: "dismiss", path });
    const options = [{ caption: "Keep", text: valueName(draft.get(path)), places: [], take }, other];
    return { kind: "clash", path, reason: `This was also edited in another tab${who && `, by ${who}`}.`, options };
  });

/** @type {(draft: Draft) => Offer[]} */
function disputes(draft) {
  // A value whose row was removed has no field to choose for.
  const standing = draft.work.disputes.filter(({ path }) => isRow(path) || draft.get(parentOf(path)) !== undefined);
  return standing.map((dispute) => {
    const options = [reading(draft, dispute, "First reading", dispute.earlier)];
    options.push(reading(draft, dispute, "After a repair", dispute.repair));
    const unprinted = options.filter((option) => option.isUnprinted).length;
    const verdict = ["Which is right?", "Only one is printed.", "Neither is printed."][unprinted];
    return { kind: "dispute", path: dispute.path, reason: `The model read this in two ways. ${verdict}`, options };
  });
}

/** @type {(draft: Draft, dispute: Dispute, caption: string, reading: Reading) => Option} */
function reading(draft, { path, before }, caption, { json, ...rest }) {
  const option = optionOf(draft, path, caption, { json, ...rest });
  if (json === null || !isRow(path) || draft.get(path) !== undefined) return option;
  const wasRemoved = draft.work.removed.some((row) => keyOf(row.path) === keyOf(path));
  return {
    ...option,
    take: () => draft.edit(wasRemoved ? { op: "restore", path } : { op: "insert", path, before, json }),
  };
}

/** @type {(draft: Draft) => Offer[]} */
function missedRows(draft) {
  const lacking = draft.work.missed.filter(({ path }) => draft.get(path) === undefined);
  return [...Map.groupBy(lacking, ({ path }) => keyOf(parentOf(path))).values()].map((rows) => ({
    kind: "missed",
    path: parentOf(rows[0].path),
    reason: rows.length === 1 ? "This line is not among the rows." : "These lines are not among the rows.",
    options: rows.map(({ path, before, json, text, place }) => ({
      caption: "Add as a row",
      text: text.trim().replace(/\s{2,}|\t/g, " · "),
      places: [place],
      take: () => draft.edit({ op: "insert", path, before, json }),
    })),
  }));
}

/** @type {(draft: Draft) => Offer[]} */
const replacedValues = (draft) =>
  draft.work.replaced.map(({ path, model }) => ({
    kind: "replaced",
    path,
    reason: "Going by earlier approvals, this took the place of the model's value.",
    options: [optionOf(draft, path, "The model read", model)],
  }));

/**
 * The one that the field holds stays among them, so that each keeps its key.
 * @type {(draft: Draft, others: Offer[]) => Offer[]}
 */
function candidates(draft, others) {
  return draft.work.candidates.flatMap(({ path, options: ranked }) => {
    const offered = others.filter((offer) => keyOf(offer.path) === keyOf(path)).flatMap((offer) => offer.options);
    const options = ranked
      .filter(({ json }) => !offered.some(({ text }) => text === valueName(parse(json ?? "null"))))
      .slice(0, MOST_CANDIDATES)
      .map((one) => optionOf(draft, path, `${Math.round(one.score * 100)}% likely`, one));
    const hasOther = options.some((option) => !option.isChosen);
    return hasOther
      ? [{ kind: "candidates", path, reason: "Likely values, going by earlier approvals:", options }]
      : [];
  });
}
