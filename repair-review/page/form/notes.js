// What stands at a field: its problems, doubts and options, what the program gets, and what it was.

import { Figure, isScalar, parse } from "../record/json.js";
import { isRow, parentOf } from "../record/path.js";
import { ask } from "../ui/dialog.js";
import { button, fill, h } from "../ui/dom.js";
import { valueName } from "../ui/words.js";
import { mayGroupThousands } from "./controls.js";
import { fullLabelOf, labelOf } from "./labels.js";

/** @import { Draft } from "../record/draft.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Edit, Path, Problem, Sentence } from "../wire.js" */
/** @import { Field, Form } from "./form.js" */
/** @import { Offer, Option } from "./offers.js" */

/**
 * @typedef {"problem" | "doubt" | "waived" | "result" | "edited" | "candidates"} Tone
 * @typedef {{ path: Path, tone: Tone, element: HTMLElement }} Note
 * @typedef {object} Context
 * @property {Draft} draft
 * @property {Form} form
 * @property {Offer[]} offers
 * @property {boolean} isReadOnly
 * @property {(path: Path, change: () => void) => void} change Makes a change, and selects the field at the path.
 * @property {(piece: Sentence[number]) => void} follow Shows the place of a link.
 */

/** Only these have a key. */
export const MOST_OPTIONS = 9;

/** @param {Context} context */
export function annotate(context) {
  const { draft, form, offers } = context;
  const { problems, doubts, warnings, decision } = draft.work;
  const standing = decision ? problems.filter(({ waiver }) => waiver !== null) : problems;
  const disputed = new Set(offers.filter(({ kind }) => kind !== "candidates").map(({ path }) => form.nearest(path)));
  // An offer says better what its field's doubt says.
  const open = decision ? [] : doubts.filter(({ path }) => !disputed.has(form.nearest(path)));
  const notes = [
    ...standing.map((problem) => problemNote(problem, context)),
    ...open.map(({ path, message }) => note(path, "doubt", sentence(message, context))),
    ...warnings.map(({ path, message }) => note(path, "doubt", sentence([{ text: "Warning: " }, ...message], context))),
    ...offerNotes(context),
    ...thousandsNotes(context),
    ...resultNotes(context),
    ...editNotes(context),
  ];
  const byField = Map.groupBy(notes, ({ path }) => form.nearest(path));
  for (const field of form.fields.values()) show(field, byField.get(field) ?? []);
}

/** @type {(field: Field, notes: Note[]) => void} */
function show({ element, notes: box, input }, notes) {
  const tone = notes.find((note) => note.tone !== "candidates")?.tone ?? "";
  if (element.dataset.tone !== tone) element.dataset.tone = tone;
  if (input) input.ariaInvalid = String(tone === "problem");
  // What has not changed is left in place, since one of its buttons may have the focus.
  const elements = notes.map((note) => note.element);
  if (box.dataset.of) for (const one of elements) one.firstElementChild?.prepend(h("b", {}, `${box.dataset.of}: `));
  if (box.children.length === notes.length && elements.every((one, at) => one.isEqualNode(box.children[at]))) return;
  if (box.contains(document.activeElement)) element.focus({ preventScroll: true });
  fill(box, elements);
}

/** @type {(path: Path, tone: Tone, ...content: Child[]) => Note} */
const note = (path, tone, ...content) => ({ path, tone, element: h("div", { class: `note ${tone}` }, ...content) });

/** @type {(pieces: Sentence, context: Context) => HTMLElement} */
function sentence(pieces, { follow }) {
  /** @param {Sentence[number]} piece */
  const link = (piece) =>
    button(h("bdi", {}, piece.text), () => follow(piece), {
      class: "place",
      title: "Show in the document",
      "data-at": piece.places?.[0]?.start,
    });
  return h("span", {}, ...pieces.map((piece) => (piece.path || piece.places?.length ? link(piece) : piece.text)));
}

/** @type {(text: string, path: Path, edit: Edit, context: Context) => Child} */
function action(text, path, edit, { draft, isReadOnly, change }) {
  const attributes = {
    class: "link",
    "aria-label": `${text}: ${fullLabelOf(path, draft)}`,
    "data-edit": JSON.stringify(edit),
  };
  return !isReadOnly && button(text, () => change(path, () => draft.edit(edit)), attributes);
}

/** @type {(problem: Problem, context: Context) => Note} */
function problemNote({ name, path, message, can_be_waived, waiver }, context) {
  const { draft, isReadOnly, change } = context;
  if (draft.work.record === "null")
    return note([], "problem", h("span", {}, "There is no record. Fill it in, or reject it."));
  const text = sentence(message, context);
  if (waiver !== null) {
    text.append(" Waived: ", h("bdi", {}, waiver));
    return note(path, "waived", text, action("Take back", path, { op: "waive", problem: name, reason: null }, context));
  }
  const waive = async () => {
    const title = message.map((piece) => piece.text).join("");
    const reason = await ask({ title, label: "Why is the record right all the same?", action: "Waive" });
    if (reason) change(path, () => draft.edit({ op: "waive", problem: name, reason }));
  };
  const mayWaive = can_be_waived && !isReadOnly;
  return note(path, "problem", text, mayWaive && button("Waive…", waive, { class: "link", "data-problem": name }));
}

/** @type {(context: Context) => Note[]} */
function offerNotes({ form, offers, change }) {
  /** @type {Map<Field, number>} */
  const counts = new Map();
  return offers.map(({ kind, path, reason, options }) => {
    const field = form.nearest(path);
    const before = counts.get(field) ?? 0;
    counts.set(field, before + options.length);
    const buttons = options.map((one, index) => optionButton(one, before + index + 1, () => change(path, one.take)));
    const group = h("div", { class: `options ${kind}` }, ...buttons);
    return note(path, kind === "candidates" ? kind : "doubt", h("span", {}, reason), group);
  });
}

/** @type {(option: Option, number: number, take: () => void) => HTMLElement} */
function optionButton({ caption, text, places, isChosen, isUnprinted }, number, take) {
  const key = number <= MOST_OPTIONS && String(number);
  const content = [
    key && h("kbd", { "aria-hidden": "true" }, key),
    h("small", {}, caption, isUnprinted && h("em", {}, "Not in the document")),
    h("bdi", {}, text),
  ];
  return button(content, take, {
    class: isUnprinted && "unprinted",
    "aria-pressed": isChosen !== undefined && String(isChosen),
    "aria-keyshortcuts": key,
    "data-at": places[0]?.start,
  });
}

/**
 * Where points group thousands, a figure that is typed as printed is a thousand times too small.
 * @type {(context: Context) => Note[]}
 */
function thousandsNotes(context) {
  return context.draft.work.edited.flatMap(({ path }) => {
    const now = context.draft.get(path);
    if (!(now instanceof Figure && mayGroupThousands(now.text))) return [];
    const json = now.text.replace(".", "");
    const text = h("span", {}, "The point is read as a decimal point.");
    return [note(path, "doubt", text, action(`Use ${json}`, path, { op: "set", path, json }, context))];
  });
}

const RESULTS = { default: "The program gets the default: ", mended: "The program gets ", computed: "Worked out as " };

/** @type {(context: Context) => Note[]} */
function resultNotes({ draft, form }) {
  return draft.work.results.flatMap(({ path, json, why }) => {
    if (json === "null" && draft.get(path) == null) return [];
    const name = form.nearest(path).path.length < path.length && `${labelOf(path, draft)}. `;
    return [note(path, "result", h("span", {}, name, RESULTS[why], h("bdi", {}, valueName(parse(json)))))];
  });
}

/** @type {(context: Context) => Note[]} */
function editNotes(context) {
  const { draft } = context;
  /** @type {(path: Path, words: string, json: string | null, verb: string) => Note} */
  const restorable = (path, words, json, verb) => {
    const text = h(
      "span",
      {},
      words,
      h("bdi", {}, json === null || json === "null" ? "empty" : valueName(parse(json))),
    );
    return note(path, "edited", text, action(verb, path, { op: "restore", path }, context));
  };
  // A new row, or a field of one, was nothing before.
  const changed = draft.work.edited.filter(({ path, before }) => {
    const isNew = before === null || before === "null";
    return path.length > 0 && !(isNew && (isRow(path) || !isScalar(draft.get(path))));
  });
  const removed = draft.work.removed.filter(({ path }) => draft.get(parentOf(path)) !== undefined);
  return [
    ...changed.map(({ path, before }) => restorable(path, "Was ", before, "Restore")),
    ...removed.map(({ path, json }) => restorable(path, "Removed: ", json, "Put back")),
  ];
}
