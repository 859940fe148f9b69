//! What is wanted of each part of a record: takes each part's answer apart into values and the elements of lists.

use std::collections::HashMap;
use std::sync::Arc;

use super::lenient::Lenient;
use crate::chunked::excerpt::Excerpt;
use crate::chunked::parts::{Found, PartOutput, PartReply, PartSpec, PartTask};
use crate::chunked::placing::{ListElement, Location, RowPlace, locate};
use crate::chunked::run::Run;
use crate::driver::Error;
use crate::driver::offload;
use crate::grounding::Claim;
use crate::grounding::rows::RowPattern;
use crate::issue::{Code, Issue, Path};
use crate::json::Ordered;
use crate::prompt;
use crate::repair::{Abort, Conclusion, Record, Settings};
use crate::schema::{Schema, SchemaCursor};
use crate::validate::{ErasedSchema, ReadOptions};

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
    /// An element that a part read in another part's lines. That part may have passed it over.
    Mention {
        list: Path,
        given: Given,
        part: usize,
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

type Element = (Given, Option<RowPlace>);

/// One part's answer.
#[derive(Default)]
struct Taken {
    values: Vec<Given>,
    /// The lines that print a `grounded` value which no other line does.
    held: Vec<usize>,
    lists: Vec<(Path, Vec<Element>)>,
    /// The elements that stand in another part's lines, each with its list.
    mentions: Vec<(Path, Given)>,
}

impl Pieces {
    pub fn new(settings: &Settings, whole: &Arc<dyn ErasedSchema>) -> Self {
        let mut settings = settings.clone();
        settings
            .instructions
            .insert(0, prompt::parts::RECORD.to_owned());
        Self(PartSpec {
            erased: Arc::new(Lenient::of(whole)),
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
            erased,
            options,
            ..
        } = reply.conclusion;
        // Whatever is still wrong with a part's record is found again in the merged one.
        let Some(record) = record else {
            return Ok(failure.map(|failure| Abort::new(failure.status, failure.reason)));
        };
        let excerpt = reply.excerpt;
        let outline = Arc::clone(&excerpt.outline);
        let start = excerpt.stretch.start;
        let bytes = record.json.len() + excerpt.document.bytes();
        let work = move || take_apart(&record, erased.schema(), &excerpt, &options);
        let taken = offload(bytes, work).await?;

        let PartOutput { found, ledger, .. } = output;
        let mut add = |at, place, content| found.push(Found { at, place, content });
        // Shown a few rows again, a model would take any figure among them for the total.
        if !reply.is_again {
            ledger.cover(&taken.held);
            for given in taken.values {
                add(start, None, Piece::Value(given));
            }
            for (list, given) in taken.mentions {
                let part = start;
                add(start, None, Piece::Mention { list, given, part });
            }
        }
        for (list, mut elements) in taken.lists {
            elements.retain(|(given, place)| match place {
                Some(place) => !ledger.has(place),
                None => !(reply.is_again && given.is_found),
            });
            for place in elements.iter().filter_map(|(_, place)| place.as_ref()) {
                ledger.enter(&outline.source, &list, place);
            }
            let is_row = |place: &RowPlace| {
                let shape = outline.shape(outline.source.line_at(place.row.anchor));
                shape.is_table_row() || ledger.pattern(&list).is_list_of_lines()
            };
            let mut at = start;
            for (given, place) in elements {
                at = place.as_ref().map_or(at, |place| place.row.anchor);
                let part = (!place.as_ref().is_some_and(is_row)).then_some(start);
                let list = list.clone();
                add(at, place, Piece::Element { list, given, part });
            }
            add(start, None, Piece::List(list));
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
            .or_else(|| Some(source?.find_value(tree)))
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
        let as_listed = elements.iter().map(|given| ListElement {
            tree: &given.tree,
            path: given.path.clone(),
            claims: claims.get(&given.path).map_or(&[], Vec::as_slice),
            issues: record
                .issues
                .iter()
                .filter(|it| it.path().starts_with(&given.path))
                .collect(),
        });
        let locations = locate(
            excerpt,
            source,
            &RowPattern::default(),
            &as_listed.collect::<Vec<_>>(),
        );
        let mut own = Vec::new();
        for (given, location) in elements.into_iter().zip(locations) {
            match location {
                Location::At(place) => own.push((given, Some(*place))),
                Location::Unknown => own.push((given, None)),
                Location::Elsewhere(_) if given.is_clean => {
                    taken.mentions.push((list.clone(), given));
                }
                Location::Elsewhere(_) | Location::Surplus => {}
            }
        }
        taken.lists.push((list, own));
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
