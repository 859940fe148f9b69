// The server's calls. Addresses are relative, so they carry the token and any prefix.

/** @import * as Wire from "./wire.js" */

const PATIENCE_MS = 60_000;
/** What a proxy says when the program behind it is gone. */
const GATEWAY_FAILURES = [502, 503, 504];

/** Names this load of the page, which is what holds a claim. */
export const tab = crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Whether the last call had no answer. It sends `change` when that changes. */
export const connection = Object.assign(new EventTarget(), { isDown: false });

export class Refusal extends Error {
  /** @param {{ kind: string, message: string, decision?: Wire.Decision }} failure */
  constructor({ kind, message, decision }) {
    super(message);
    this.kind = kind;
    this.decision = decision;
  }
}

/** @type {(error: unknown, ...kinds: string[]) => error is Refusal} */
export const isRefusal = (error, ...kinds) => error instanceof Refusal && kinds.includes(error.kind);

/** @param {boolean} isDown */
function setDown(isDown) {
  if (connection.isDown === isDown) return;
  connection.isDown = isDown;
  connection.dispatchEvent(new Event("change"));
}

/**
 * @template Answer
 * @param {string} address
 * @param {RequestInit} [options]
 * @returns {Promise<Answer>}
 */
async function call(address, options) {
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS), ...options }).catch(() => {});
  const text = await response?.text().catch(() => undefined);
  if (!response || text === undefined || GATEWAY_FAILURES.includes(response.status)) {
    setDown(true);
    throw new Refusal({ kind: "no_answer", message: "The program does not answer." });
  }
  setDown(false);
  if (response.ok) return JSON.parse(text);
  if (response.headers.get("content-type")?.includes("json")) throw new Refusal(JSON.parse(text));
  throw new Refusal({ kind: "turned_away", message: text || response.statusText });
}

/** @type {(name: string, query?: Record<string, string>) => string} */
const addressOf = (name, query) => `api/${name}?${new URLSearchParams(query)}`;

/** @type {<Answer>(name: string, query?: Record<string, string>) => Promise<Answer>} */
const get = (name, query) => call(addressOf(name, query));

/** @type {<Answer>(name: string, body: object, options?: RequestInit) => Promise<Answer>} */
const post = (name, body, options) =>
  call(`api/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    ...options,
  });

/** @type {() => Promise<Wire.Session>} */
export const session = () => get("session");

/** @type {(who: string, query: Record<string, string>) => Promise<Wire.Queue>} */
export const queue = (who, query) => get("queue", { ...query, who, tab });

/** @type {(who: string) => Promise<Wire.Progress>} */
export const progress = (who) => get("progress", { who, tab });

/** @type {(query: { who?: string, limit: string }) => Promise<Wire.Decision[]>} */
export const decisions = (query) => get("decisions", query);

/** @type {(who: string, query: Record<string, string>) => Promise<{ id: string | null, progress: Wire.Progress }>} */
export const next = (who, query) => post("next", { ...query, who, tab });

/**
 * @type {(id: string, who: string, take?: boolean) =>
 *   Promise<{ claim: Wire.Claim | null, revision: number, decision: Wire.Decision | null }>}
 */
export const claim = (id, who, take = false) => post("claim", { id, who, tab, take });

/** @type {(holder?: string) => Promise<unknown>} */
export const release = (holder = tab) => post("release", { tab: holder }, { keepalive: true });

/** @type {(id: string, who: string) => Promise<Wire.Letter>} */
export const letter = (id, who) => get("letter", { id, who, tab });

/** @type {(id: string, page: number) => Promise<Wire.PageContent>} */
export const page = (id, page) => get("page", { id, page: String(page) });

/** @type {(id: string, page: number) => string} */
export const pictureAddress = (id, page) => addressOf("picture", { id, page: String(page) });

/** @type {(id: string, part: number) => string} */
export const partAddress = (id, part) => addressOf("part", { id, part: String(part) });

/** @type {(id: string, index: number) => string} */
export const fileAddress = (id, index) => addressOf("file", { id, index: String(index) });

/** @type {(id: string, path: Wire.Path, words: Wire.Span | { text: string }) => Promise<{ json: string }>} */
export const read = (id, path, words) => post("read", { id, path, ...words });

/** @type {(id: string, who: string) => Promise<Wire.Work>} */
export const work = (id, who) => get("work", { id, who, tab });

/** @type {(batch: Wire.Batch, options?: { keepalive: boolean }) => Promise<Wire.Work>} */
export const edit = (batch, options) => post("edit", batch, options);

/** @type {(id: string, who: string, revision: number) => Promise<Wire.Decision>} */
export const approve = (id, who, revision) => post("approve", { id, who, tab, revision });

/** @type {(id: string, who: string, why: string) => Promise<Wire.Decision>} */
export const reject = (id, who, why) => post("reject", { id, who, tab, why });

/** @type {(decision: string, who: string) => Promise<Wire.Decision>} */
export const undo = (decision, who) => post("undo", { decision, who });
