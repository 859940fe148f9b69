// The pane with the document: its pages as printed or as text, the conversation, and the tools for them.

import { fileAddress } from "../api.js";
import { button, h, iconButton, say } from "../ui/dom.js";
import { attachmentOf } from "./attachments.js";
import { conversationOf } from "./conversation.js";
import { Pages } from "./pages.js";

/** @import { Letter, Place } from "../wire.js" */
/** @import { Mark } from "./marks.js" */
/** @import { Pick } from "./pages.js" */

const ZOOMS = [0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4];

/** A reviewer who zooms in does so for the whole day's documents. */
let zoom = 1;

/**
 * Unlike other buttons, it counts each of several quick clicks.
 * @type {typeof iconButton}
 */
const toolButton = (icon, label, act) => Object.assign(iconButton(icon, label, act), { onclick: act });

export class Viewer {
  #hint = h("p", { class: "hint", role: "status" });
  #number = h("input", { type: "number", min: 1, value: 1, "aria-label": "Page" });
  #percent = button("", () => this.#setView(1), { class: "plain percent", title: "Fit to the width" });
  #turner = toolButton("turn", "Turn the pages", () => this.turn());
  #tools;
  #views;
  #tabs;
  #panels;
  #shown = 0;
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Place[]} */
  #revealed = [];

  /**
   * @param {Letter} letter
   * @param {(pick: Pick) => void} onPick
   */
  constructor(letter, onPick) {
    const hasPictures = letter.pages.some((page) => page.has_picture);
    const hasText = letter.pages.some(({ start, end }) => end > start);
    const kinds = hasPictures ? (hasText ? [true, false] : [true]) : [false];
    this.hasText = hasText;
    this.#views = kinds.map((showsPictures) => new Pages(letter, showsPictures, onPick));
    this.#views[0].element.prepend(...letter.attachments.map((one) => attachmentOf(letter.id, one)));
    this.#panels = [...this.#views.map((view) => view.element), conversationOf(letter)];
    const names = [...["Document", "Text"].slice(0, kinds.length), "Conversation"];
    this.#tabs = names.map((name, index) => button(name, () => this.#show(index), { class: "tab" }));
    this.#turner.hidden = !hasPictures;
    this.#tools = this.#toolsOf(letter.pages.length);

    const files = letter.files.map(({ index, name }) =>
      h("a", { href: fileAddress(letter.id, index), download: name ?? true, title: name }, "Download"),
    );
    this.element = h(
      "section",
      { class: "pane reading", "aria-label": "Source" },
      h("header", {}, ...this.#tabs, this.#tools),
      ...letter.notices.map((notice) => h("p", { class: "banner" }, notice)),
      ...this.#panels,
      h("footer", {}, this.#hint, ...files),
    );
    for (const view of this.#views) this.#watch(view);
    this.#show(0);
  }

  get #pages() {
    return this.#views.at(this.#shown);
  }

  /** Whether the words are on a picture now. */
  get isPicture() {
    return this.#shown === 0 && !this.#turner.hidden;
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    this.#marks = marks;
    this.#pages?.mark(marks);
  }

  /** @param {Place[]} places */
  reveal(places) {
    this.#revealed = places;
    this.#pages?.reveal(places);
  }

  /** @type {(text: string, isRefusal?: boolean) => void} */
  hint(text, isRefusal = false) {
    say(this.#hint, text);
    this.#hint.classList.toggle("doubt", isRefusal);
  }

  /** @param {1 | -1} by */
  zoomBy(by) {
    const next = by > 0 ? ZOOMS.find((step) => step > zoom) : ZOOMS.findLast((step) => step < zoom);
    this.#setView(next ?? zoom);
  }

  turn() {
    if (this.isPicture) this.#pages?.setView(zoom, (this.#pages.turns + 1) % 4);
    this.reveal(this.#revealed);
  }

  /** @param {1 | -1} by */
  scrollBy(by) {
    const panel = this.#panels[this.#shown];
    panel.scrollBy(0, by * panel.clientHeight * 0.85);
  }

  toggleConversation() {
    this.#show(this.#pages ? this.#views.length : 0);
  }

  /** @param {number} count */
  #toolsOf(count) {
    this.#number.max = String(count);
    this.#number.onchange = () => this.#pages?.goTo(Math.min(Math.max(this.#number.valueAsNumber, 1), count) - 1);
    const smaller = toolButton("smaller", "Zoom out", () => this.zoomBy(-1));
    const larger = toolButton("larger", "Zoom in", () => this.zoomBy(1));
    const pager = count > 1 && h("span", { class: "page-number" }, this.#number, `of ${count}`);
    return h("div", { class: "view-tools" }, pager, smaller, this.#percent, larger, this.#turner);
  }

  /** @param {Pages} view */
  #watch(view) {
    view.element.onscroll = () => {
      if (document.activeElement !== this.#number) this.#number.valueAsNumber = view.shown + 1;
    };
    /** @param {WheelEvent} event */
    const zoomByWheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.#setView(Math.min(Math.max(zoom * Math.exp(-Math.sign(event.deltaY) / 12), 0.5), 4));
    };
    view.element.addEventListener("wheel", zoomByWheel, { passive: false });
  }

  /** @param {number} next */
  #setView(next) {
    zoom = next;
    say(this.#percent, `${Math.round(zoom * 100)}%`);
    this.#pages?.setView(zoom, this.#pages.turns);
  }

  /** @param {number} shown */
  #show(shown) {
    const hadFocus = this.#panels[this.#shown] === document.activeElement;
    this.#shown = shown;
    this.#panels.forEach((panel, index) => {
      panel.hidden = index !== shown;
      this.#tabs[index].ariaPressed = String(index === shown);
    });
    if (hadFocus) this.#panels[shown].focus();
    this.#tools.hidden = !this.#pages;
    this.#setView(zoom);
    this.mark(this.#marks);
    this.reveal(this.#revealed);
  }
}
