// What the server sends and takes. Only the type checker reads this file.
// Records and their values are JSON text in both directions, so that no number is rounded.

/** A number is a row's key, which stays the same when other rows come and go. */
export type Path = (string | number)[];

/** Fractions of a page's picture. */
export type Box = [left: number, top: number, right: number, bottom: number];

/** Offsets count UTF-16 units in the text of the whole document. */
export type Span = { start: number; end: number };

export type Place = Span & { page: number; boxes: Box[] };

/** A piece with a path or places is a link. */
export type Sentence = { text: string; path?: Path | null; places?: Place[] }[];

/** `json` is null if the reading has no such key or row, and `is_printed` if that cannot be told. */
export type Reading = { json: string | null; places: Place[]; is_printed: boolean | null };

export type Session = {
  type: string;
  schema: string;
  reviewer: string | null;
  /** By a path with `*` for each row, as in `lines.*.amount`. */
  labels: Record<string, string>;
  claim_seconds: number;
  undo_seconds: number;
};

export type Claim = { who: string; is_mine: boolean };

export type Decision = {
  id: string;
  letter: string;
  title: string;
  item: string | null;
  who: string;
  when: string;
  why: string;
  is_approval: boolean;
  record: string | null;
  waivers: { path: Path; message: string; reason: string }[];
  can_be_undone: boolean;
};

export type Progress = {
  waiting: number;
  decided: number;
  decided_by_me: number;
  claimed: number;
  passed_over: number;
  unreadable: number;
  new_labels: number;
  labels_wanted: number;
  can_train: boolean;
  troubles: string[];
};

export type Summary = {
  id: string;
  title: string;
  item: string | null;
  timestamp: string;
  status: string;
  preview: string;
  reason: string;
  claim: Claim | null;
  has_draft: boolean;
};

export type Counts = Record<string, number>;

export type Queue = {
  letters: Summary[];
  matching: number;
  counts: { status: Counts; path: Counts; code: Counts };
  progress: Progress;
};

export type PageInfo = Span & { has_picture: boolean; name: string | null };

export type Word = Span & { text: string; box: Box; is_doubtful: boolean };

/** If the text is as long as its span, offsets go one to one. Otherwise it is an entity. */
export type Run = Span & { text: string };

export type TextNode =
  Run | { tag: keyof HTMLElementTagNameMap; children: TextNode[]; colspan?: number; rowspan?: number };

export type PageContent = { words: Word[]; nodes: TextNode[] };

export type Attachment = { part: number; media_type: string | null };

export type Turn = { role: string; text: string };

export type Letter = {
  id: string;
  title: string;
  item: string | null;
  timestamp: string;
  status: string;
  reason: string;
  model: string | null;
  redacted: boolean;
  locale: string | null;
  pages: PageInfo[];
  files: { index: number; name: string | null }[];
  notices: string[];
  attachments: Attachment[];
  conversation: Turn[];
  second_readings: Turn[];
  work: Work;
};

export type Edit =
  | { op: "set"; path: Path; json: string | null }
  | { op: "insert"; path: Path; before: number | null; json: string }
  | { op: "remove" | "restore" | "dismiss"; path: Path }
  | { op: "waive"; problem: string; reason: string | null }
  | { op: "note"; text: string };

/** The server passes over an edit whose `tab` and `seq` it has seen, so a batch can be sent twice. */
export type Batch = { id: string; who: string; tab: string; base: number; edits: (Edit & { seq: number })[] };

export type Problem = { name: string; path: Path; message: Sentence; can_be_waived: boolean; waiver: string | null };

export type Dispute = { path: Path; earlier: Reading; repair: Reading; before: number | null };

export type MissedRow = { path: Path; before: number | null; text: string; place: Place; json: string };

/** A letter's draft, and all that the server makes of it. */
export type Work = {
  revision: number;
  note: string;
  claim: Claim | null;
  decision: Decision | null;
  can_approve: boolean;
  record: string;
  rows: { path: Path; keys: number[] }[];
  edited: { path: Path; before: string | null }[];
  removed: { path: Path; json: string }[];
  /** Where the program gets something else than `record` shows. */
  results: { path: Path; json: string; why: "default" | "mended" | "computed" }[];
  /** Of two values that were set at once, the one that is not in `record`. */
  clashes: { path: Path; json: string | null; who: string }[];
  places: { path: Path; places: Place[] }[];
  problems: Problem[];
  doubts: { path: Path; message: Sentence }[];
  warnings: { path: Path; message: Sentence }[];
  disputes: Dispute[];
  replaced: { path: Path; model: Reading }[];
  candidates: { path: Path; options: (Reading & { score: number })[] }[];
  missed: MissedRow[];
};
