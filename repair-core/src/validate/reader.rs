//! The state of one pass over a reply: what was found wrong, and what was mended.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

use super::canonical::{self, JsonEdit};
use super::check_log::CheckLog;
use super::options::ReadOptions;
use super::place::Place;
use super::view::{PartialValue, Read};
use crate::grounding::Claim;
use crate::issue::{Code, Issue, Issues, Mend, MendKind, Path, quoted};
use crate::json::syntax::{Json, Member, Syntax, Tree, Value};
use crate::schema::rules::Severity;

/// Each untagged arm decodes a string anew, so strings within strings must end soon.
const MAX_ENCODINGS: usize = 2;

pub struct Reader<'s> {
    pub(super) options: &'s ReadOptions,
    pub(super) mends: Vec<Mend>,
    pub(super) evidence: Vec<Claim>,
    pub(super) edits: Vec<JsonEdit>,
    /// `Some` when the caller wants to know how each check went.
    pub(super) checks: Option<CheckLog>,
    pub(crate) tally: FaultCounts,
    pub(super) choices: Choices,
    pub(super) warnings: Vec<Issue>,
    /// The JSON of each computed field.
    pub(super) computed: Vec<(Path, String)>,
    /// Also those that call for a review, which count as no fault and so hold up no other rule.
    issues: Vec<Issue>,
    /// What follows from the rule that is being tested.
    severity: Severity,
    /// The condition of the `when` that the rule stands in, in words.
    condition: Option<String>,
    /// A trial asks only whether the shape fits: it runs no rule and keeps nothing but the tally.
    in_trial: bool,
    /// The spans of the strings being decoded, outermost first.
    encodings: Vec<Range<usize>>,
}

/// The arm chosen for each node, untagged enum and state of the node's keys. Without this memory, nested
/// ones would take time exponential in their depth.
type Choices = BTreeMap<(usize, EnumId, Option<u64>), (usize, FaultCounts)>;

/// The type that an enum is read as, and for one of a schema its address there.
pub(crate) type EnumId = (TypeId, usize);

#[derive(Clone, Copy, Default)]
pub(crate) struct FaultCounts {
    pub faults: usize,
    /// How many of the faults are `absent`, and how many `conflict`.
    absences: usize,
    conflicts: usize,
    pub dropped_keys: usize,
    pub mends: usize,
    /// The last node that was of the wrong JSON type altogether.
    pub misfit: Option<usize>,
    /// Whether a tag, or a field with one allowed value, says that this is some other type.
    pub contradicted: bool,
    /// The depth of the last object that had unknown keys, and how many it had.
    pub unknown_keys: (usize, usize),
}

impl FaultCounts {
    /// Counts a fault, and gives the number of those that share its limit. The faults that go to a
    /// person have limits of their own, so that fixable ones never hide them.
    fn count(&mut self, code: Code) -> usize {
        self.faults += 1;
        let own = match code {
            Code::Absent => &mut self.absences,
            Code::Conflict => &mut self.conflicts,
            _ => return self.fixable(),
        };
        *own += 1;
        *own
    }

    fn forgive(&mut self, code: Code) {
        self.faults -= 1;
        self.absences -= usize::from(code == Code::Absent);
        self.conflicts -= usize::from(code == Code::Conflict);
    }

    fn fixable(&self) -> usize {
        self.faults - self.absences - self.conflicts
    }
}

/// A point to which the reader can be taken back.
pub(crate) struct Checkpoint {
    pub tally: FaultCounts,
    pub edits: usize,
    issues: usize,
    mends: usize,
    evidence: usize,
    checks: usize,
    warnings: usize,
    computed: usize,
}

impl<'s> Reader<'s> {
    pub(crate) fn new(options: &'s ReadOptions) -> Self {
        Self {
            options,
            mends: Vec::new(),
            evidence: Vec::new(),
            edits: Vec::new(),
            checks: None,
            tally: FaultCounts::default(),
            choices: Choices::default(),
            warnings: Vec::new(),
            computed: Vec::new(),
            issues: Vec::new(),
            severity: Severity::Repair,
            condition: None,
            in_trial: false,
            encodings: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn take_issues(&mut self) -> Issues {
        if self.tally.faults == 0 {
            return mem::take(&mut self.issues).into();
        }
        let mut issues = mem::take(&mut self.issues);
        let kept = self.options.max_issues;
        let counts = [
            (Code::TooLarge, self.tally.fixable(), "faults"),
            (Code::Absent, self.tally.absences, "absent values"),
            (Code::Conflict, self.tally.conflicts, "conflicts"),
        ];
        for (code, found, what) in counts {
            if found > kept {
                let message =
                    format!("has {found} {what}, of which only the first {kept} are listed");
                issues.push(Issue::new(code, message));
            }
        }
        issues.into()
    }

    #[inline]
    pub(crate) fn may_mend(&self) -> bool {
        !self.options.strict
    }

    #[inline]
    pub(crate) fn runs_rules(&self) -> bool {
        !self.in_trial
    }

    /// Counts a fault, and keeps its issue unless there are too many. `near` is the part of the
    /// reply to point to.
    #[cold]
    pub(crate) fn report<E: Into<Cow<'static, str>>>(
        &mut self,
        at: &Place<'_>,
        near: Option<Json<'_>>,
        code: Code,
        expected: impl FnOnce() -> E,
    ) -> PartialValue {
        self.report_with(at, near, code, || Issue::new(code, expected()))
    }

    /// [`Self::report`] for an issue with more to it. Its path is taken to start at `at`.
    #[cold]
    pub(super) fn report_with(
        &mut self,
        at: &Place<'_>,
        near: Option<Json<'_>>,
        code: Code,
        describe: impl FnOnce() -> Issue,
    ) -> PartialValue {
        let limit = self.options.max_issues;
        // One more than the limit is kept, so that even a limit of 0 lets no record pass unreviewed.
        let has_room = match self.severity {
            Severity::Repair => self.tally.count(code) <= limit,
            Severity::Review => self.issues.len() <= limit.saturating_add(self.tally.faults),
            Severity::Warn => self.warnings.len() <= limit,
        };
        if has_room && !self.in_trial {
            self.keep(describe(), at, near);
        }
        PartialValue::NOTHING
    }

    fn keep(&mut self, mut issue: Issue, at: &Place<'_>, near: Option<Json<'_>>) {
        if let (None, Some(hint)) = (issue.hint(), at.hint()) {
            issue = issue.with_hint(hint);
        }
        if let Some(condition) = &self.condition {
            let expected = format!("{} when {condition}", issue.expected());
            issue = issue.with_expected(expected);
        }
        let path = at.path().join(issue.path());
        let span = self.encodings.first().cloned().or(near.map(Json::span));
        let issue = issue.at(path).with_span(span);
        let issue = match self.severity {
            Severity::Warn => return self.warnings.push(issue),
            Severity::Review => issue.with_code(Code::NeedsReview),
            Severity::Repair => issue,
        };
        if !self.options.waived.contains(&issue) {
            if self.issues.capacity() == 0 {
                self.issues.reserve(8);
            }
            self.issues.push(issue);
        } else if self.severity.is_repair() {
            self.tally.forgive(issue.code());
        }
    }

    pub(super) fn severity(&self) -> Severity {
        self.severity
    }

    /// Runs `test` on rules of this severity. Within `warn` or `review`, nothing is for repair.
    pub(super) fn with_severity(&mut self, severity: Severity, test: impl FnOnce(&mut Self)) {
        let outer = self.severity;
        if !severity.is_repair() {
            self.severity = severity;
        }
        test(self);
        self.severity = outer;
    }

    /// Runs `test` on rules that hold under a condition, which their issues then name.
    pub(super) fn under_condition(
        &mut self,
        words: impl FnOnce() -> String,
        test: impl Fn(&mut Self),
    ) {
        // Most values keep their rules, so the words are made only for a second run.
        let mark = self.mark();
        let waived = &self.options.waived;
        test(self);
        let is_clean = self.issues.len() == mark.issues && self.warnings.len() == mark.warnings;
        if is_clean && waived.is_empty() {
            return;
        }
        self.rewind(&mark);
        self.condition = Some(words());
        test(self);
        self.condition = None;
    }

    /// Has `read` read the computed field at `at` from `text`, which is not in the reply.
    ///
    /// The model was not asked for the field, so a rule that it breaks is for a person to judge.
    pub(super) fn read_computed(
        &mut self,
        record: Json<'_>,
        at: &Place<'_>,
        text: &str,
        read: impl FnOnce(&mut Self),
    ) {
        let edits = self.edits.len();
        self.encodings.push(record.span());
        self.with_severity(Severity::Review, read);
        self.encodings.pop();
        self.edits.truncate(edits);
        if self.checks.is_some() && !self.in_trial {
            self.computed.push((at.path(), text.to_owned()));
        }
    }

    /// The first issue that `read` finds. Nothing else of it is kept.
    pub(super) fn first_issue(&mut self, read: impl FnOnce(&mut Self)) -> Option<Issue> {
        let mark = self.mark();
        read(self);
        self.rewind(&mark).into_iter().next()
    }

    /// Leaves the member whose value is `json` out of the mended text, where that loses nothing.
    pub(super) fn omit(&mut self, json: Json<'_>) {
        if !self.in_trial {
            self.edits.push(JsonEdit::remove(json));
        }
    }

    /// Reports that `json` is not what is `expected`.
    #[cold]
    pub(crate) fn refuse<E: Into<Cow<'static, str>>>(
        &mut self,
        json: Json<'_>,
        at: &Place<'_>,
        code: Code,
        expected: impl FnOnce() -> E,
    ) -> PartialValue {
        self.report_with(at, Some(json), code, || {
            Issue::new(code, expected()).with_received(canonical::start_of(json))
        })
    }

    /// Reports that `json` is of the wrong type altogether.
    #[cold]
    pub(crate) fn mismatch(
        &mut self,
        json: Json<'_>,
        at: &Place<'_>,
        expected: impl Into<Cow<'static, str>>,
    ) -> PartialValue {
        self.tally.misfit = Some(json.id());
        self.refuse(json, at, Code::TypeMismatch, || expected)
    }

    /// Records that `json`, a value or a key, was read as the JSON text `after`.
    #[cold]
    pub(super) fn mend(&mut self, json: Json<'_>, at: &Place<'_>, kind: MendKind, after: String) {
        self.tally.mends += 1;
        if !self.in_trial {
            self.mends.push(Mend::new(
                at.path(),
                kind,
                json.raw().to_owned(),
                after.clone(),
            ));
            self.edits.push(JsonEdit::replace(json, after));
        }
    }

    #[cold]
    pub(crate) fn mend_to_null(&mut self, json: Json<'_>, at: &Place<'_>) {
        self.mend(json, at, MendKind::Null, "null".to_owned());
    }

    /// Records that the Rust code which `code` names does not run on `json`.
    pub(crate) fn leave_unchecked(&mut self, code: &str, json: Json<'_>, at: &Place<'_>) {
        if let (Some(log), false) = (&mut self.checks, self.in_trial || json.is_null()) {
            log.add_left_behind(code, at.path());
        }
    }

    /// Records that `member` of the object at `at` was passed over. As in serde, strict reading
    /// ignores it, and that is no mend.
    #[cold]
    pub(super) fn drop_member(&mut self, member: Member<'_>, at: &Place<'_>) {
        self.tally.dropped_keys += 1;
        if !self.in_trial && self.may_mend() {
            let before = format!("{}: {}", quoted(member.name), member.value.raw());
            self.mends.push(Mend::new(
                at.map_key(member.name).path(),
                MendKind::DroppedKey,
                before,
                "",
            ));
            self.edits.push(JsonEdit::remove(member.value));
        }
    }

    /// Records that the null of the field at `at` was read as the field's default.
    #[cold]
    pub(super) fn default_member(&mut self, member: Member<'_>, at: &Place<'_>) {
        self.tally.mends += 1;
        if !self.in_trial {
            self.mends
                .push(Mend::new(at.path(), MendKind::Null, "null", "the default"));
            self.edits.push(JsonEdit::remove(member.value));
        }
    }

    /// Gives `json` its usual spelling in the mended text, where the one it has is valid too.
    pub(super) fn respell(&mut self, json: Json<'_>, text: String) {
        if !self.in_trial {
            self.edits.push(JsonEdit::replace(json, text));
        }
    }

    /// Reads a list or object that came encoded in a string, and refuses anything else.
    #[cold]
    pub(crate) fn decode<T>(
        &mut self,
        json: Json<'_>,
        at: &Place<'_>,
        wanted: (char, &'static str),
        read: &mut dyn FnMut(Json<'_>, &mut Self) -> Read<T>,
    ) -> Read<T> {
        let mut value = Err(PartialValue::NOTHING);
        self.visit_decoded(json, at, wanted, &mut |json, reader| {
            value = read(json, reader);
        });
        value
    }

    /// Not generic, so that it is not compiled anew for each of the user's types.
    fn visit_decoded(
        &mut self,
        json: Json<'_>,
        at: &Place<'_>,
        (opener, expected): (char, &'static str),
        read: &mut dyn FnMut(Json<'_>, &mut Self),
    ) {
        let syntax = Syntax {
            strict: false,
            max_depth: self.options.max_depth.saturating_sub(at.depth()),
        };
        let may_decode =
            self.may_mend() && self.encodings.len() < MAX_ENCODINGS && !at.is_map_key();
        let tree = match json.value() {
            Value::Text(text) if may_decode && text.trim_start().starts_with(opener) => {
                Tree::parse(text, syntax).ok()
            }
            _ => None,
        };
        let Some(tree) = tree else {
            self.mismatch(json, at, expected);
            return;
        };
        if !self.in_trial {
            let mut mends = Vec::new();
            tree.list_mends(&mut mends);
            self.mends
                .extend(mends.into_iter().map(|mend| mend.below(&at.path())));
        }

        // Both are keyed by node, and the inner tree numbers its nodes afresh.
        let outer = (
            mem::take(&mut self.edits),
            mem::take(&mut self.choices),
            self.tally.misfit,
        );
        self.encodings.push(json.span());
        read(tree.root(), self);
        self.encodings.pop();
        let decoded = canonical::write(tree.root(), &self.edits);
        (self.edits, self.choices, self.tally.misfit) = outer;
        self.mend(json, at, MendKind::Decoded, decoded);
    }

    /// Runs `read` for its tally alone.
    pub(crate) fn trial<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, FaultCounts) {
        let was_in_trial = mem::replace(&mut self.in_trial, true);
        let outer = mem::take(&mut self.tally);
        let value = read(self);
        self.in_trial = was_in_trial;
        (value, mem::replace(&mut self.tally, outer))
    }

    pub(crate) fn fits<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> bool {
        self.trial(read).1.faults == 0
    }

    pub(crate) fn mark(&self) -> Checkpoint {
        Checkpoint {
            tally: self.tally,
            edits: self.edits.len(),
            issues: self.issues.len(),
            mends: self.mends.len(),
            evidence: self.evidence.len(),
            checks: self.checks.as_ref().map_or(0, |log| log.runs.len()),
            warnings: self.warnings.len(),
            computed: self.computed.len(),
        }
    }

    /// Forgets all that happened since `mark`, and gives back the issues of that time.
    pub(crate) fn rewind(&mut self, mark: &Checkpoint) -> Vec<Issue> {
        self.tally = mark.tally;
        self.edits.truncate(mark.edits);
        self.mends.truncate(mark.mends);
        self.evidence.truncate(mark.evidence);
        if let Some(log) = &mut self.checks {
            log.runs.truncate(mark.checks);
        }
        self.warnings.truncate(mark.warnings);
        self.computed.truncate(mark.computed);
        self.issues.split_off(mark.issues)
    }
}

pub(crate) const AN_OBJECT: (char, &str) = ('{', "must be an object");
pub(crate) const A_LIST: (char, &str) = ('[', "must be a list");
