//! What is wanted of each part of a record: takes each part's answer apart into values and the elements of lists.

use std::collections::HashMap;
use std::sync::Arc;

use super::lenient::Lenient;
use super::missed::teach;
use crate::chunked::entry::{Entry, find};
use crate::chunked::excerpt::Excerpt;
use crate::chunked::parts::{Found, PartOutput, PartReply, PartSpec, PartTask};
use crate::chunked::place::{Place, Seat, place_all};
use crate::chunked::run::Run;
use crate::driver::Error;
use crate::driver::offload;
use crate::grounding::Claim;
use crate::issue::{Code, Issue, Path};
use crate::json::Ordered;
use crate::prompt;
use crate::repair::{Abort, Conclusion, Record, Settings};
use crate::schema::{Schema, SchemaCursor};
use crate::validate::{Contract, ReadOptions};

/// How many of the lines that print a value are shown to a second reading.
const MAX_LINES: usize = 2;

pub(super) enum Piece {
    Value(Given),
    /// A list that the part has, with or without elements.
    List(Path),
    Element {
        list: Path,
        given: Given,
        /// Where its part's stretch starts, unless it is a row, which its place alone tells apart.
        part: Option<usize>,
    },
}

/// What one part says of one value or element.
pub(super) struct Given {
    pub path: Path,
    pub tree: Ordered,
    /// The first lines that print it.
    pub lines: Vec<usize>,
    /// Whether the part had no issue with it, and whether it prints all that it must.
    pub is_clean: bool,
    pub is_found: bool,
}

pub(super) struct Pieces(PartSpec);

type Element = (Given, Option<Seat>);

/// One part's answer.
#[derive(Default)]
struct Taken {
    values: Vec<Given>,
    /// The lines that print a `grounded` value which no other line does.
    held: Vec<usize>,
    lists: Vec<(Path, Vec<Element>)>,
}

impl Pieces {
    pub fn new(settings: &Settings, whole: &Arc<dyn Contract>) -> Self {
        let mut settings = settings.clone();
        settings
            .instructions
            .insert(0, prompt::parts::RECORD.to_owned());
        Self(PartSpec {
            contract: Arc::new(Lenient::of(whole)),
            settings: Arc::new(settings),
            is_grounded: whole.schema().has_grounded_value(),
        })
    }
}

impl PartTask for Pieces {
    type Content = Piece;

    fn spec(&self) -> &PartSpec {
        &self.0
    }

    async fn take(
        &self,
        _: &Run,
        reply: PartReply,
        output: &mut PartOutput<Piece>,
    ) -> Result<Option<Abort>, Error> {
        let Conclusion {
            failure,
            record,
            contract,
            options,
            ..
        } = reply.conclusion;
        // Whatever is still wrong with a part's record is found again in the merged one.
        let Some(record) = record else {
            return Ok(failure.map(|failure| Abort::new(failure.status, failure.reason)));
        };
        let excerpt = reply.excerpt;
        let start = excerpt.stretch.start;
        let bytes = record.json.len() + excerpt.document.bytes();
        let work = move || take_apart(&record, contract.schema(), &excerpt, &options);
        let taken = offload(bytes, work).await?;

        let PartOutput { found, tally, .. } = output;
        let mut add = |at, seat, content| found.push(Found { at, seat, content });
        // Shown a few rows again, a model would take any figure among them for the total.
        if !reply.is_again {
            tally.cover(&taken.held);
            for given in taken.values {
                add(start, None, Piece::Value(given));
            }
        }
        let mut seats = Vec::new();
        for (list, elements) in taken.lists {
            let placed = elements.iter().filter_map(|(_, seat)| seat.as_ref());
            let grounded = placed.filter(|seat| !seat.evidence.is_empty());
            teach(tally, &list, grounded.map(|seat| (seat.row, seat.shape)));
            let mut at = start;
            for (given, seat) in elements {
                let is_row = |it: &Seat| {
                    it.shape.is_table_row() || (it.shape.is_terse() && tally.knows(&list))
                };
                if seat
                    .as_ref()
                    .map_or(reply.is_again && given.is_found, |it| tally.has(it))
                {
                    continue;
                }
                at = seat.as_ref().map_or(at, |seat| seat.anchor);
                let part = (!seat.as_ref().is_some_and(is_row)).then_some(start);
                seats.extend(seat.clone());
                let list = list.clone();
                add(at, seat, Piece::Element { list, given, part });
            }
            add(start, None, Piece::List(list));
        }
        for seat in &seats {
            tally.enter(seat);
        }
        Ok(None)
    }
}

fn take_apart(record: &Record, schema: &Schema, excerpt: &Excerpt, options: &ReadOptions) -> Taken {
    let source = options.indexed_source();
    let (mut values, mut lists) = (Vec::new(), Vec::new());
    divide(
        &schema.cursor(),
        record.tree(),
        Path::root(),
        &mut values,
        &mut lists,
    );
    let mut claims = HashMap::<Path, Vec<Claim>>::new();
    for claim in &record.claims {
        for at in claim.path.ancestry() {
            claims.entry(at.clone()).or_default().push(claim.clone());
        }
    }
    let given = |path: Path, tree: &Ordered| {
        let issues = || {
            record
                .issues
                .iter()
                .filter(|it| it.path().starts_with(&path))
        };
        Given {
            is_clean: issues().next().is_none(),
            is_found: issues().map(Issue::code).all(|it| it != Code::Ungrounded),
            tree: tree.clone(),
            lines: Vec::new(),
            path,
        }
    };

    let mut taken = Taken::default();
    for (path, tree) in values {
        let claimed = claims
            .get(&path)
            .and_then(|it| it.first()?.occurrences.clone());
        let is_held = claimed.as_ref().is_some_and(|all| all.len() == 1);
        let all = claimed
            .or_else(|| Some(find(source?, tree)))
            .unwrap_or_default();
        let lines = all
            .iter()
            .map(|one| excerpt.slots[excerpt.slot_at(one.start)].line);
        let lines: Vec<_> = lines.take(MAX_LINES).collect();
        taken.held.extend(lines.iter().filter(|_| is_held));
        taken.values.push(Given {
            lines,
            ..given(path, tree)
        });
    }
    for (list, tree) in lists {
        let elements = tree
            .children(&list)
            .filter(|(_, element)| !is_blank(element));
        let elements: Vec<_> = elements.map(|(path, tree)| given(path, tree)).collect();
        let entry = |it: &Given| {
            let claims = claims.remove(&it.path).unwrap_or_default();
            Entry::new(&it.tree, it.path.clone(), claims, it.is_found, source)
        };
        let entries: Vec<_> = elements.iter().map(entry).collect();
        let placed = elements.into_iter().zip(place_all(excerpt, &entries));
        let own = placed.filter_map(|(mut given, place)| match place {
            Place::Seat(seat) => {
                given.is_found &= !seat.is_astray;
                Some((given, Some(seat)))
            }
            Place::Loose => Some((given, None)),
            Place::Surplus => None,
        });
        taken.lists.push((list, own.collect()));
    }
    taken
}

/// Finds the lists of an answer, and the values outside them. A tuple or a `Cited` is one value.
fn divide<'a>(
    cursor: &SchemaCursor<'_>,
    tree: &'a Ordered,
    path: Path,
    values: &mut Vec<(Path, &'a Ordered)>,
    lists: &mut Vec<(Path, &'a Ordered)>,
) {
    let is_one = cursor.is_tuple() || cursor.cited_key().is_some();
    match tree {
        Ordered::List(_) if !is_one => lists.push((path, tree)),
        Ordered::Object(members) if !is_one => {
            for (key, member) in members {
                divide(
                    &cursor.field(key),
                    member,
                    path.key(key.clone()),
                    values,
                    lists,
                );
            }
        }
        _ if is_blank(tree) || (is_one && tree.get("value") == Some(&Ordered::Null)) => {}
        _ => values.push((path, tree)),
    }
}

fn is_blank(tree: &Ordered) -> bool {
    match tree {
        Ordered::Null => true,
        Ordered::Text(text) => text.trim().is_empty(),
        Ordered::Object(members) => members.iter().all(|(_, member)| is_blank(member)),
        _ => false,
    }
}
