// What stands at a field: its problems, doubts, two readings, and what it was before an edit.

import { button, fill, h } from "./dom.js";
import { at, Figure, isScalar, keyOf, parse, same } from "./json.js";
import { ask } from "./messages.js";
import { pathName, valueName } from "./words.js";

/** @import { Checked, Dispute, Letter, Problem } from "./api.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Field, Form } from "./form.js" */
/** @import { Path, Value } from "./json.js" */

/** @typedef {{ path: Path, tone: "problem" | "doubt" | "waived" | "edited", element: HTMLElement }} Note */

/**
 * Puts the notes at their fields, and gives the number of doubts among them.
 * @param {{ form: Form, draft: Draft, letter: Letter, checked: Checked, isStale: boolean }} work
 */
export function annotate({ form, draft, letter, checked, isStale }) {
  const read = parse(checked.record);
  const notes = [
    ...checked.problems.map((problem) => (read === null ? noRecordNote() : problemNote(problem, draft, form))),
    ...letter.disputes.flatMap((dispute) => disputeNote(dispute, draft, form)),
    ...doubtNotes(letter, draft),
    ...thousandsNotes(draft, form),
    ...editNotes(isStale ? undefined : read, draft, form),
  ];
  const byField = Map.groupBy(notes, (note) => form.nearest(note.path));
  for (const field of form.fields.values()) show(field, byField.get(field) ?? []);
  return notes.filter(({ tone }) => tone === "doubt").length;
}

/** @type {(field: Field, notes: Note[]) => void} */
function show({ element, notes: box, control }, notes) {
  const [tone] = notes.map((note) => note.tone);
  element.dataset.tone = tone ?? "";
  if (control) control.input.ariaInvalid = String(tone === "problem");
  // What has not changed is left in place, since one of its buttons may have the focus.
  const next = fill(
    /** @type {HTMLElement} */ (box.cloneNode()),
    notes.map((note) => note.element),
  );
  if (!next.isEqualNode(box)) fill(box, [...next.children]);
}

/** @type {(path: Path, tone: Note["tone"], ...content: (Node | string | false)[]) => Note} */
const note = (path, tone, ...content) => ({ path, tone, element: h("div", { class: `note ${tone}` }, ...content) });

const noRecordNote = () => note([], "problem", h("span", {}, "The model gave no record. Fill it in, or reject it."));

/** @type {(problem: Problem, draft: Draft, form: Form) => Note} */
function problemNote({ name, path, message, can_be_waived, is_waived }, draft, form) {
  /** @param {string | undefined} reason */
  const waive = (reason) => {
    draft.waive(name, reason);
    form.draw(path);
  };
  const askWhy = async () => {
    const reason = await ask({ title: message, label: "Why is the record right all the same?", action: "Waive" });
    if (reason) waive(reason);
  };
  /** @type {(text: string, act: () => unknown) => HTMLElement} */
  const action = (text, act) => button(text, act, { class: "link", "data-problem": name });
  if (!is_waived) return note(path, "problem", h("span", {}, message), can_be_waived && action("Waive…", askWhy));
  const text = h("span", {}, h("s", {}, message), " Waived: ", h("bdi", {}, draft.waivers[name]));
  return note(
    path,
    "waived",
    text,
    action("Take back", () => waive(undefined)),
  );
}

/** @type {(dispute: Dispute, draft: Draft, form: Form) => Note[]} */
function disputeNote(dispute, draft, form) {
  const path = draft.follow(dispute.path);
  if (!path) return [];
  /** @type {(name: string, json: string | null) => HTMLElement} */
  const reading = (name, json) => {
    const value = json === null ? undefined : parse(json);
    const choose = button(h("small", {}, name), () => form.replace(path, value), {
      "aria-pressed": String(same(value, draft.get(path))),
    });
    choose.append(h("bdi", {}, valueName(value)));
    return choose;
  };
  const both = [reading("First reading", dispute.earlier), reading("After a repair", dispute.repair)];
  const group = h("div", { class: "readings", role: "group", "aria-label": `${pathName(path)}: readings` }, ...both);
  return [note(path, "doubt", h("span", {}, "The model read this in two ways. Which is right?"), group)];
}

/**
 * A doubt is about the model's value, and goes when that does. A dispute says it better.
 * @type {(letter: Letter, draft: Draft) => Note[]}
 */
function doubtNotes({ doubts, disputes }, draft) {
  const disputed = new Set(disputes.map(({ path }) => keyOf(path)));
  return doubts.flatMap((doubt) => {
    const path = draft.follow(doubt.path);
    const stands = path && !disputed.has(keyOf(doubt.path)) && same(draft.get(path), at(draft.original, doubt.path));
    return stands ? [note(path, "doubt", h("span", {}, doubt.message))] : [];
  });
}

/**
 * Where points group thousands, a figure that is copied as printed is a thousand times too small.
 * @type {(draft: Draft, form: Form) => Note[]}
 */
function thousandsNotes(draft, form) {
  return form.inputs().flatMap(({ path }) => {
    const now = draft.get(path);
    if (!(now instanceof Figure) || !/^-?[1-9]\d{0,2}\.\d{3}$/.test(now.text) || same(now, draft.before(path)))
      return [];
    const text = `This is read as a decimal point. If you mean ${now.text.replace(".", "")}, leave it out.`;
    return [note(path, "doubt", h("span", {}, text))];
  });
}

/** @type {(read: Value | undefined, draft: Draft, form: Form) => Note[]} */
function editNotes(read, draft, form) {
  return form.inputs().flatMap(({ path }) => {
    const [before, now, mended] = [draft.before(path), draft.get(path), at(read, path)];
    if (same(before, now) || !isScalar(now)) return [];
    const parts = [];
    if (now != null && mended !== undefined && !same(mended, now)) {
      parts.push("Read as ", h("bdi", { class: "mended" }, valueName(mended)), ". ");
    }
    if (before != null) parts.push("Was ", h("bdi", {}, valueName(before)));
    const restore = button("Restore", () => form.replace(path, before), {
      class: "link",
      "aria-label": `Restore ${pathName(path)}`,
    });
    return parts.length ? [note(path, "edited", h("span", {}, ...parts), before != null && restore)] : [];
  });
}
