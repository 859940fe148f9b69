// The server's calls. Addresses are relative, so they carry the token and any prefix.
// Records and their values are JSON text in both directions.

/** @import { Edit, Path } from "./json.js" */

/**
 * @typedef {{ type: string, schema: string, reviewer: string | null }} Session
 * @typedef {{ id: string, title: string, timestamp: string, status: string, preview: string,
 *   reason: string }} Summary
 * @typedef {Record<string, number>} Counts
 * @typedef {{ letters: Summary[], matching: number, waiting: number, unreadable: number, troubles: string[],
 *   counts: { status: Counts, path: Counts, code: Counts } }} Queue
 * @typedef {{ text: string, paths?: Path[] }} Segment
 * @typedef {{ name: string, path: Path, message: string, can_be_waived: boolean, is_waived: boolean }} Problem
 * @typedef {{ record: string, problems: Problem[], segments: Segment[] }} Checked
 * @typedef {{ path: Path, message: string }} Doubt
 * @typedef {{ path: Path, earlier: string | null, repair: string | null }} Dispute
 * @typedef {{ part: number, media_type: string | null }} Attachment
 * @typedef {{ role: string, text: string }} Turn
 * @typedef {{ id: string, title: string, who: string, is_approval: boolean }} Decision
 * @typedef {{ id: string, title: string, timestamp: string, status: string, reason: string, model: string | null,
 *   redacted: boolean, checked: Checked, doubts: Doubt[], disputes: Dispute[], attachments: Attachment[],
 *   conversation: Turn[], second_readings: Turn[], decision: Decision | null }} Letter
 * @typedef {{ edits: Edit[], waivers: Record<string, string> }} Changes
 */

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if there was no answer.
   */
  constructor(message, status) {
    super(message);
    this.isInvalid = status === 422;
  }
}

/** @type {(address: string, options?: RequestInit) => Promise<any>} */
async function call(address, options) {
  const response = await fetch(`api/${address}`, options).catch(() => {
    throw new Refusal("The program does not answer. Your edits are kept in this browser.", 0);
  });
  if (!response.ok) throw new Refusal((await response.text()) || response.statusText, response.status);
  return response.json();
}

/** @type {(address: string, body: object) => Promise<any>} */
const post = (address, body) =>
  call(address, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** @type {() => Promise<Session>} */
export const session = () => call("session");

/** @type {(query: Record<string, string>) => Promise<Queue>} */
export const queue = (query) => call(`queue?${new URLSearchParams(query)}`);

/** @type {(id: string) => Promise<Letter>} */
export const letter = (id) => call(`letter?${new URLSearchParams({ id })}`);

/** @type {(id: string, part: number) => string} */
export const partAddress = (id, part) => `api/part?${new URLSearchParams({ id, part: String(part) })}`;

/** @type {(id: string, changes: Changes) => Promise<Checked>} */
export const check = (id, changes) => post("check", { id, ...changes });

/** @type {(id: string, changes: Changes, who: string, why: string) => Promise<Decision>} */
export const approve = (id, changes, who, why) => post("approve", { id, ...changes, who, why });

/** @type {(id: string, who: string, why: string) => Promise<Decision>} */
export const reject = (id, who, why) => post("reject", { id, who, why });

/** @type {(who: string) => Promise<Decision>} */
export const undo = (who) => post("undo", { who });
