// A document's pages, one below the other. Each is loaded when it comes near the view.

import * as api from "../api.js";
import { button, fill, h } from "../ui/dom.js";
import { PicturePage } from "./picture.js";
import { TextPage } from "./text.js";

/** @import { Letter, Place, Span } from "../wire.js" */
/** @import { Mark } from "./marks.js" */

/**
 * @typedef {Span | { text: string } | "back"} Pick Words for the current field, or `back` if the last were not meant.
 * @typedef {object} Slot
 * @property {number} index
 * @property {HTMLElement} element
 * @property {boolean} isPicture
 * @property {boolean} isNear
 * @property {Promise<void>} [loading]
 * @property {PicturePage | TextPage} [page]
 */

/** A page that is scrolled past faster than this is not loaded. */
const LINGER_MS = 80;
/** What is kept free around a box that is scrolled to, in pixels. */
const MARGIN = 48;

export class Pages {
  element = h("div", { class: "pages", tabindex: 0, role: "region", "aria-label": "The document" });
  /** Quarter turns, clockwise. */
  turns = 0;
  zoom = 1;
  #id;
  #slots;
  #onPick;
  /** @type {Map<number, Mark[]>} By page. */
  #marks = new Map();
  #reveals = 0;

  /**
   * @param {Letter} letter
   * @param {boolean} showsPictures
   * @param {(pick: Pick) => void} onPick
   */
  constructor({ id, pages }, showsPictures, onPick) {
    this.#id = id;
    this.#onPick = onPick;
    this.#slots = pages.map(({ has_picture, name }, index) => {
      const isPicture = showsPictures && has_picture;
      const element = h("div", { class: "page", "data-page": index + 1, "data-name": pages.length > 1 && name });
      element.append(h("div", { class: isPicture ? "picture" : "text unloaded" }));
      return /** @type {Slot} */ ({ index, element, isPicture, isNear: false });
    });
    const watcher = new IntersectionObserver((entries) => this.#notice(entries), {
      root: this.element,
      rootMargin: "50%",
    });
    for (const { element } of this.#slots) watcher.observe(this.element.appendChild(element));
  }

  /** The page in the middle of the view, from 0. */
  get shown() {
    const middle = this.element.scrollTop + this.element.clientHeight / 3;
    return Math.max(
      0,
      this.#slots.findLastIndex(({ element }) => element.offsetTop <= middle),
    );
  }

  /** @param {number} index */
  goTo(index) {
    this.#reveals++;
    const slot = this.#slots[index];
    if (slot) this.element.scrollTop = slot.element.offsetTop - MARGIN / 4;
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    this.#marks = Map.groupBy(marks, ({ place }) => place.page);
    for (const slot of this.#slots) if (slot.isNear) this.#paint(slot);
  }

  /**
   * Scrolls to the first of some places, and to as many of the others on its page as fit with it.
   * @param {Place[]} places
   */
  async reveal(places) {
    const [reveal, slot] = [++this.#reveals, this.#slots[places[0]?.page]];
    if (!slot) return;
    if (!slot.page && !slot.isNear) this.element.scrollTop = slot.element.offsetTop;
    await this.#load(slot);
    if (reveal !== this.#reveals || !slot.page) return;
    const sought = places.filter(({ page }) => page === slot.index);
    const boxes = slot.page.paint(sought.map((place) => ({ kind: "current", place }))).children;
    for (const box of [...boxes].reverse()) this.#scrollTo(box.getBoundingClientRect());
    if (boxes.length === 0 && this.shown !== slot.index) this.goTo(slot.index);
    this.#paint(slot);
  }

  /**
   * Zooms or turns, and keeps the same part of the document in view.
   * @type {(zoom: number, turns: number) => void}
   */
  setView(zoom, turns) {
    const { element } = this;
    const anchor = this.#slots[this.shown]?.element ?? element;
    const down = (element.scrollTop + element.clientHeight / 2 - anchor.offsetTop) / anchor.offsetHeight;
    const across = (element.scrollLeft + element.clientWidth / 2) / element.scrollWidth;
    this.zoom = zoom;
    this.turns = turns;
    element.style.setProperty("--zoom", String(zoom));
    element.style.setProperty("--turn", `${turns * 90}deg`);
    element.classList.toggle("sideways", turns % 2 === 1);
    element.scrollTop = anchor.offsetTop + down * anchor.offsetHeight - element.clientHeight / 2;
    element.scrollLeft = across * element.scrollWidth - element.clientWidth / 2;
  }

  /** @param {DOMRect} box */
  #scrollTo({ left, top, right, bottom }) {
    const { x, y } = this.element.getBoundingClientRect();
    /** @type {(from: number, to: number, room: number) => number} */
    const shift = (from, to, room) => {
      if (from >= 0 && to <= room - MARGIN / 4) return 0;
      const margin = Math.max(Math.min(room / 4, (room - (to - from)) / 2), 0);
      return from < 0 || to - from > room ? from - margin : to - room + margin;
    };
    const { clientWidth, clientHeight } = this.element;
    this.element.scrollBy(shift(left - x, right - x, clientWidth), shift(top - y, bottom - y, clientHeight));
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #notice(entries) {
    for (const { target, isIntersecting } of entries) {
      const slot = this.#slots[Number(target.getAttribute("data-page")) - 1];
      slot.isNear = isIntersecting;
      if (!isIntersecting) continue;
      this.#paint(slot);
      setTimeout(() => slot.isNear && this.#load(slot), slot.index === 0 ? 0 : LINGER_MS);
    }
  }

  /** @param {Slot} slot */
  #paint(slot) {
    slot.page?.paint(this.#marks.get(slot.index) ?? []);
  }

  /** @param {Slot} slot */
  #load(slot) {
    slot.loading ??= this.#fetch(slot).catch((error) => {
      slot.loading = undefined;
      const retry = button("Try again", () => this.#load(slot), { class: "link" });
      fill(slot.element, [
        h("p", { class: "banner" }, `Page ${slot.index + 1} is not shown. ${error.message} `, retry),
      ]);
    });
    return slot.loading;
  }

  /** @param {Slot} slot */
  async #fetch(slot) {
    const [{ words, nodes }, image] = await Promise.all([
      api.page(this.#id, slot.index),
      slot.isPicture ? loadImage(this.#id, slot.index) : undefined,
    ]);
    slot.page = image
      ? new PicturePage(image, words, () => this.turns, this.#onPick)
      : new TextPage(nodes, this.#onPick);
    const lacksPicture = slot.isPicture && !image;
    const excuse =
      lacksPicture && h("p", { class: "banner" }, "This page's picture cannot be drawn. Here is its text.");
    fill(slot.element, [excuse, slot.page.element]);
    // The pages that are not loaded are most likely of the same size.
    if (image && !this.element.style.getPropertyValue("--ratio")) {
      this.element.style.setProperty("--ratio", slot.page.element.style.getPropertyValue("--ratio"));
    }
    this.#paint(slot);
  }
}

/** @type {(id: string, page: number) => Promise<HTMLImageElement | undefined>} */
function loadImage(id, page) {
  const image = h("img", { src: api.pictureAddress(id, page), alt: `Page ${page + 1}`, draggable: "false" });
  return new Promise((resolve) => {
    image.onload = () => resolve(image);
    image.onerror = () => resolve(undefined);
  });
}
