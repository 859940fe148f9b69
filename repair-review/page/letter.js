// One letter: the document or the conversation, beside the form and the decisions.

import * as api from "./api.js";
import { conversationOf } from "./conversation.js";
import { approve, reject, skip } from "./decisions.js";
import { button, h } from "./dom.js";
import { Editor } from "./editor.js";
import { showProgress } from "./messages.js";
import { go, link } from "./route.js";
import { counted, pathName, statusBadge, statusMeaning, time } from "./words.js";

/** @import { Letter } from "./api.js" */
/** @import { View } from "./main.js" */
/** @import { Shape } from "./shape.js" */

/**
 * @param {Shape} shape
 * @param {string} id
 * @returns {Promise<View>}
 */
export async function letterView(shape, id) {
  const [letter, queue] = await Promise.all([api.letter(id), api.queue({ limit: "0" })]);
  showProgress(queue);
  const editor = new Editor(shape, letter, () => {
    reading.update();
    deciding.update();
  });
  const [reading, deciding] = [readingPane(editor), decidingPane(editor)];
  await editor.start();
  deciding.update();

  return {
    title: letter.title,
    element: h("div", { class: "letter" }, heading(letter), reading.element, deciding.element),
    enter: () => editor.next(),
    leave: () => editor.stop(),
    actions: {
      next: () => editor.takeSelection() || editor.next(),
      approve: () => approve(editor),
      reject: () => reject(editor),
      skip: () => skip(id),
      conversation: reading.turn,
      queue: () => go(link()),
    },
  };
}

/** @param {Letter} letter */
function heading({ title, status, timestamp, decision, redacted }) {
  const verdict = decision?.is_approval ? "approved" : "rejected";
  return h(
    "header",
    {},
    h("a", { href: link(), class: "back", "aria-keyshortcuts": "Q" }, "Queue"),
    h("h1", { dir: "auto" }, title),
    statusBadge(status),
    h("p", { class: "quiet" }, statusMeaning(status)),
    time(timestamp),
    redacted &&
      h("p", { class: "banner" }, "Parts of this letter were redacted. Do not approve a placeholder as a value."),
    decision && h("p", { class: "banner" }, h("bdi", {}, decision.who), ` has already ${verdict} this record.`),
  );
}

/** @param {Editor} editor */
function readingPane(editor) {
  const panels = [editor.source.element, conversationOf(editor.letter)];
  /** @param {number} shown */
  const show = (shown) =>
    panels.forEach((panel, index) => {
      panel.hidden = index !== shown;
      tabs[index].ariaPressed = String(index === shown);
    });
  const tabs = ["Document", "Conversation"].map((name, index) => button(name, () => show(index), { class: "tab" }));
  const hint = h("span", { class: "hint quiet" });
  show(0);
  return {
    element: h("section", { class: "pane reading", "aria-label": "Source" }, h("header", {}, ...tabs, hint), ...panels),
    turn: () => show(panels[0].hidden ? 0 : 1),
    update() {
      const path = editor.source.hasText && editor.current?.path;
      hint.textContent = path ? `Select text to fill “${pathName(path)}”` : "";
    },
  };
}

/** @param {Editor} editor */
function decidingPane(editor) {
  const { draft, form, letter } = editor;
  const state = h("span", { role: "status" });
  const discard = button(
    "Discard edits",
    () => {
      if (!confirm("Discard your edits of this record?")) return;
      draft.discard();
      note.value = "";
      form.draw([]);
    },
    { class: "link" },
  );
  const note = h("input", { "aria-label": "Note", placeholder: "Add a note", dir: "auto", value: draft.note });
  note.oninput = () => draft.remark(note.value);

  /** @type {(name: string, keys: string, act: () => unknown, style?: string) => HTMLElement} */
  const action = (name, keys, act, style) => {
    // The second click of a double click would land on the next letter.
    const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && act();
    const hint = h("kbd", { "aria-hidden": "true" }, keys.replace("Control", "Ctrl").replace("+Enter", " ↵"));
    return h("button", { type: "button", class: style, "aria-keyshortcuts": keys, onclick }, name, hint);
  };
  const footer = h(
    "footer",
    {},
    note,
    action("Reject", "R", () => reject(editor), "danger"),
    action("Skip", "Alt+Enter", () => skip(letter.id)),
    action("Approve", "Control+Enter", () => approve(editor), "primary"),
  );
  const header = h("header", {}, h("h2", {}, "Record"), discard, state);
  return {
    element: h("section", { class: "pane deciding", "aria-label": "Record" }, header, form.element, footer),
    update() {
      const open = editor.open().length;
      const doubts = editor.doubts ? `, but ${counted(editor.doubts, "doubt")}` : "";
      const text = open ? `${counted(open, "issue")} left` : `No issues left${doubts}`;
      if (state.textContent !== text) state.textContent = text;
      state.className = `badge ${open ? "problem" : doubts ? "doubt" : "good"}`;
      discard.hidden = draft.isEmpty();
    },
  };
}
