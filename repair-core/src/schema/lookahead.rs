//! Runs a regex that has lookahead, which `regex-automata` lacks, in linear time.
//!
//! Whether a lookahead holds depends only on the position in the text. So its body is run first, at
//! every position, and the regex around it treats the answers as it treats `\b`. To get the answers
//! for all positions in one pass, each automaton is run backwards from the end of the text.

use regex_automata::nfa::thompson::{self, NFA, State};
use regex_automata::util::primitives::StateID;
use regex_syntax::hir::{Capture, Hir, HirKind, Repetition};

/// How the names of the groups begin that stand for `(?=..)` and `(?!..)`.
pub(super) const POSITIVE: &str = "__ahead";
pub(super) const NEGATIVE: &str = "__not_ahead";

#[derive(Debug)]
pub(super) struct LookaheadRegex {
    /// Each lookahead is an empty group in it, numbered from 1.
    nfa: NFA,
    /// For each state, the states that lead to it.
    predecessors: Vec<Vec<StateID>>,
    accepting: Vec<StateID>,
    lookaheads: Vec<Lookahead>,
}

#[derive(Debug)]
struct Lookahead {
    body: LookaheadRegex,
    must_match: bool,
}

impl LookaheadRegex {
    /// `None` if the automata take more than `bytes_left`, which is reduced by what they take.
    pub fn new(regex: &Hir, bytes_left: &mut usize) -> Option<Self> {
        let mut lookaheads = Vec::new();
        let outer = without_lookaheads(regex, &mut lookaheads, bytes_left)?;
        let config = thompson::Config::new().nfa_size_limit(Some(*bytes_left));
        let nfa = NFA::compiler().configure(config).build_from_hir(&outer);
        let nfa = nfa.ok()?;
        *bytes_left = bytes_left.checked_sub(nfa.memory_usage())?;

        let mut predecessors = vec![Vec::new(); nfa.states().len()];
        let mut accepting = Vec::new();
        for (index, state) in nfa.states().iter().enumerate() {
            let id = StateID::new(index).ok()?;
            for next in successors(state) {
                predecessors[next.as_usize()].push(id);
            }
            if matches!(state, State::Match { .. }) {
                accepting.push(id);
            }
        }
        Some(Self {
            nfa,
            predecessors,
            accepting,
            lookaheads,
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        let starts = self.match_starts(text.as_bytes());
        (0..=text.len()).any(|at| starts[at] && text.is_char_boundary(at))
    }

    /// For each position in `text`, its end included, whether a match starts there.
    fn match_starts(&self, text: &[u8]) -> Vec<bool> {
        let lookaheads = self.lookaheads.iter();
        let bodies: Vec<_> = lookaheads.map(|it| it.body.match_starts(text)).collect();
        let passes_without_input = |id: StateID, at: usize| match *self.nfa.state(id) {
            State::Union { .. } | State::BinaryUnion { .. } => true,
            State::Look { look, .. } => self.nfa.look_matcher().matches(look, text, at),
            State::Capture { group_index, .. } => match group_index.as_usize().checked_sub(1) {
                Some(index) => bodies[index][at] == self.lookaheads[index].must_match,
                None => true,
            },
            _ => false,
        };

        let mut starts = vec![false; text.len() + 1];
        // For each state, the last position at which a match could be reached from it.
        let mut live_at = vec![None; self.predecessors.len()];
        let mut pending = Vec::new();
        for at in (0..=text.len()).rev() {
            pending.extend(&self.accepting);
            let mut live_before = Vec::new();
            while let Some(id) = pending.pop() {
                if live_at[StateID::as_usize(&id)].replace(at) == Some(at) {
                    continue;
                }
                for &from in &self.predecessors[id.as_usize()] {
                    if passes_without_input(from, at) {
                        pending.push(from);
                    } else if at > 0 && next_on(self.nfa.state(from), text[at - 1]) == Some(id) {
                        live_before.push(from);
                    }
                }
            }
            starts[at] = live_at[self.nfa.start_anchored().as_usize()] == Some(at);
            pending = live_before;
        }
        starts
    }
}

/// Moves each outermost lookahead to `found`, and leaves an empty group as the only kind of group.
fn without_lookaheads(
    regex: &Hir,
    found: &mut Vec<Lookahead>,
    bytes_left: &mut usize,
) -> Option<Hir> {
    let mut inside = |part| without_lookaheads(part, found, bytes_left);
    Some(match regex.kind() {
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(inside).collect::<Option<_>>()?),
        HirKind::Alternation(arms) => {
            Hir::alternation(arms.iter().map(inside).collect::<Option<_>>()?)
        }
        HirKind::Repetition(repeated) => Hir::repetition(Repetition {
            sub: Box::new(inside(&repeated.sub)?),
            ..*repeated
        }),
        HirKind::Capture(group) => {
            let name = group.name.as_deref().unwrap_or_default();
            let must_match = name.starts_with(POSITIVE);
            if !must_match && !name.starts_with(NEGATIVE) {
                return inside(&group.sub);
            }
            let body = LookaheadRegex::new(&group.sub, bytes_left)?;
            found.push(Lookahead { body, must_match });
            Hir::capture(Capture {
                index: found.len().try_into().ok()?,
                name: None,
                sub: Box::new(Hir::empty()),
            })
        }
        _ => regex.clone(),
    })
}

fn successors(state: &State) -> Vec<StateID> {
    let mut all = match state {
        State::ByteRange { trans } => vec![trans.next],
        State::Sparse(sparse) => sparse.transitions.iter().map(|it| it.next).collect(),
        State::Dense(dense) => dense.transitions.to_vec(),
        State::Look { next, .. } | State::Capture { next, .. } => vec![*next],
        State::Union { alternates } => alternates.to_vec(),
        State::BinaryUnion { alt1, alt2 } => vec![*alt1, *alt2],
        State::Fail | State::Match { .. } => Vec::new(),
    };
    all.sort_unstable();
    all.dedup();
    all
}

fn next_on(state: &State, byte: u8) -> Option<StateID> {
    match state {
        State::ByteRange { trans } => trans.matches_byte(byte).then_some(trans.next),
        State::Sparse(sparse) => sparse.matches_byte(byte),
        State::Dense(dense) => dense.matches_byte(byte),
        _ => None,
    }
}
