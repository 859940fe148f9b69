// What the model was told, and what it replied.

import { h } from "../ui/dom.js";

/** @import { Letter, Turn } from "../wire.js" */

/** @param {Letter} letter */
export function conversationOf({ model, conversation, second_readings, reason }) {
  /** @type {(turn: Turn, index: number) => HTMLElement} */
  const draw = ({ role, text }, index) => {
    const isReply = role === "assistant";
    const name = isReply ? `Reply of ${model ?? "the model"}` : index === 0 ? "Request" : "Feedback";
    // A request repeats the document, so it is folded.
    const attributes = { class: isReply ? "message reply" : "message", open: index > 0 };
    return h("details", attributes, h("summary", {}, name), h("pre", { dir: "auto" }, text || "(empty)"));
  };
  return h(
    "div",
    { class: "conversation", tabindex: 0, role: "region", "aria-label": "The conversation" },
    ...conversation.map(draw),
    second_readings.length > 0 && h("h2", {}, "Second reading"),
    ...second_readings.map(draw),
    reason && h("h2", {}, "How it ended"),
    reason && h("p", { dir: "auto" }, reason),
  );
}
