// Fetches a letter, and claims it unless somebody else has.

import * as api from "../api.js";
import { flushAll } from "../record/outbox.js";
import { reviewer } from "../reviewer.js";

/** @import { Decision, Letter } from "../wire.js" */

/** @type {(id: string) => Promise<Letter>} */
export async function loadLetter(id) {
  await flushAll();
  try {
    const [letter, { claim }] = await Promise.all([api.letter(id, reviewer()), api.claim(id, reviewer())]);
    return { ...letter, work: { ...letter.work, claim } };
  } catch (error) {
    if (api.isRefusal(error, "decided") && error.decision) return delivered(error.decision);
    throw error;
  }
}

/**
 * All that is left of a letter once the program has its decision.
 * @type {(decision: Decision) => Letter}
 */
const delivered = (decision) => ({
  id: decision.letter,
  title: decision.title,
  item: decision.item,
  timestamp: decision.when,
  status: "",
  reason: "",
  model: null,
  locale: null,
  redacted: false,
  notices: ["The program has received this decision, and the document is no longer kept."],
  ...{ pages: [], files: [], attachments: [], conversation: [], second_readings: [] },
  work: {
    decision,
    record: decision.record ?? "null",
    ...{ revision: 0, note: "", claim: null, can_approve: false },
    ...{ rows: [], edited: [], removed: [], results: [], clashes: [], places: [], problems: [] },
    ...{ doubts: [], warnings: [], disputes: [], replaced: [], candidates: [], missed: [] },
  },
});
