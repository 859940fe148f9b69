//! Checks a stream of drawing operators before it is interpreted.

use std::collections::HashSet;

use hayro_interpret::hayro_syntax::content::TypedIter;
use hayro_interpret::hayro_syntax::content::ops::TypedInstruction;
use hayro_interpret::hayro_syntax::object::dict::keys::{CONTENTS, IMAGE, RESOURCES, SUBTYPE};
use hayro_interpret::hayro_syntax::object::{self, Name, Object, ObjectIdentifier, Stream};
use hayro_interpret::hayro_syntax::page::{Page, Resources};

use super::{broken, unpack};
use crate::FileError;
use crate::budget::Budget;

pub(super) const LOST_FONT: &str = "a font on it cannot be loaded";

/// The interpreter holds a whole path, a whole string and every saved state before it draws.
const MAX_OPERATORS: usize = 3_000_000;
const MAX_STRING_BYTES: usize = 1 << 20;
const MAX_SAVED_STATES: usize = 50_000;

/// An operator that no file has. Parsing ends in silence at damage, and then never gets to it.
const END: &[u8] = b"repairEnd";

/// The streams that draw a page, or nothing if one of them is missing.
pub(super) fn streams_of<'a>(page: &Page<'a>) -> Option<Vec<Stream<'a>>> {
    match page.raw().get::<Object<'_>>(CONTENTS) {
        Some(Object::Stream(stream)) => Some(vec![stream]),
        Some(Object::Array(parts)) => {
            let streams: Vec<_> = parts.iter::<Stream<'_>>().collect();
            (streams.len() == parts.raw_iter().count()).then_some(streams)
        }
        _ => page.raw().get_ref(CONTENTS).is_none().then(Vec::new),
    }
}

pub(super) fn of_page(page: &Page<'_>) -> Result<Vec<u8>, FileError> {
    of_streams(&streams_of(page).unwrap_or_default())
}

/// The operators of streams that follow each other, and then the one that [`check`] looks for.
fn of_streams(streams: &[Stream<'_>]) -> Result<Vec<u8>, FileError> {
    let mut operators = Vec::new();
    for stream in streams {
        let part = stream.decoded_data();
        operators.extend_from_slice(&part.map_err(|_| broken("a part of it cannot be unpacked"))?);
        operators.push(b'\n');
    }
    operators.extend_from_slice(END);
    Ok(operators)
}

/// Holds the operators and the forms that they draw to the limits, and says why the interpreter
/// would leave something out.
pub(super) fn check(
    operators: &[u8],
    resources: &Resources<'_>,
    budget: &Budget,
) -> Result<Option<&'static str>, FileError> {
    let mut forms = FormQueue::default();
    let damage = check_operators(operators, resources, &mut forms, budget)?;
    Ok(damage.or(forms.check(budget)?))
}

/// The same for a form, such as the appearance of an annotation.
pub(super) fn check_form<'a>(
    form: Stream<'a>,
    resources: &Resources<'a>,
    budget: &Budget,
) -> Result<Option<&'static str>, FileError> {
    let mut forms = FormQueue::default();
    forms.push(form, resources);
    forms.check(budget)
}

/// The forms that are yet to be checked, each once.
#[derive(Default)]
struct FormQueue<'a> {
    waiting: Vec<(Stream<'a>, Resources<'a>)>,
    seen: HashSet<ObjectIdentifier>,
}

impl<'a> FormQueue<'a> {
    fn push(&mut self, part: Stream<'a>, outer: &Resources<'a>) {
        let is_picture = part.dict().get::<Name<'_>>(SUBTYPE).as_deref() == Some(IMAGE);
        if !is_picture && self.seen.insert(part.obj_id()) {
            let own = part.dict().get(RESOURCES).map(Resources::new);
            self.waiting
                .push((part, own.unwrap_or_else(|| outer.clone())));
        }
    }

    fn check(mut self, budget: &Budget) -> Result<Option<&'static str>, FileError> {
        let mut damage = None;
        while let Some((form, resources)) = self.waiting.pop() {
            budget.check_time()?;
            let operators = of_streams(&[form])?;
            damage = damage.or(check_operators(&operators, &resources, &mut self, budget)?);
        }
        Ok(damage)
    }
}

fn check_operators<'a>(
    operators: &[u8],
    resources: &Resources<'a>,
    forms: &mut FormQueue<'a>,
    budget: &Budget,
) -> Result<Option<&'static str>, FileError> {
    const GARBLED: &str = "its drawing commands are garbled";
    let mut instructions = TypedIter::new(operators);
    let mut damage = None;
    let mut has_font = true;
    let mut saved_states = 0_usize;
    let mut count = 0;
    let mut shown = 0;
    while let Some(instruction) = instructions.next() {
        let mut string_bytes = 0;
        // In place of a missing font the interpreter draws ASCII, and drops all else.
        let mut is_lost = false;
        let is_dropped = |text: &object::String<'_>| !has_font && !text.as_bytes().is_ascii();
        match instruction {
            TypedInstruction::Fallback(name) if &**name == END => return Ok(damage),
            TypedInstruction::Fallback(name) if is_showing(name) => damage = Some(GARBLED),
            TypedInstruction::SaveState(_) => saved_states += 1,
            TypedInstruction::RestoreState(_) => saved_states = saved_states.saturating_sub(1),
            TypedInstruction::TextFont(font) => {
                has_font = resources.get_font(font.0).is_some();
            }
            TypedInstruction::XObject(part) => {
                shown += 1;
                match resources.get_x_object(part.0) {
                    Some(part) => forms.push(part, resources),
                    None => damage = Some("a part of it is missing"),
                }
            }
            TypedInstruction::ShowText(text) => {
                shown += 1;
                string_bytes = text.0.as_bytes().len();
                is_lost = is_dropped(text.0);
            }
            TypedInstruction::ShowTexts(texts) => {
                shown += 1;
                string_bytes = texts.0.data().len();
                let mut texts = texts.0.iter::<Object<'_>>().filter_map(Object::into_string);
                is_lost = !has_font && texts.any(|text| is_dropped(&text));
            }
            TypedInstruction::NextLineAndShowText(text) => {
                string_bytes = text.0.as_bytes().len();
                is_lost = is_dropped(text.0);
            }
            TypedInstruction::ShowTextWithParameters(text) => {
                string_bytes = text.2.as_bytes().len();
                is_lost = is_dropped(text.2);
            }
            TypedInstruction::InlineImage(picture) => unpack::check_size(picture.0, budget)?,
            _ => {}
        }
        damage = damage.or(is_lost.then_some(LOST_FONT));
        count += 1;
        if count > MAX_OPERATORS
            || saved_states > MAX_SAVED_STATES
            || string_bytes > MAX_STRING_BYTES
        {
            return Err(FileError::too_large(
                "a page of the PDF draws more than can be read",
            ));
        }
    }
    // Junk after the last text and picture does no harm.
    let written = operators.windows(2).filter(|pair| is_showing(pair)).count();
    let has_rare_text = operators.iter().any(|byte| b"'\"".contains(byte));
    Ok(damage.or((written > shown || has_rare_text).then_some(GARBLED)))
}

fn is_showing(operator: &[u8]) -> bool {
    matches!(operator, b"Tj" | b"TJ" | b"Do")
}
