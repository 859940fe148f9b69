//! Puts `computed` fields in an order in which each comes after those that it reads.

use crate::expression::Term;
use crate::mistake::{Mistake, shortened};
use crate::token::Span;

/// `fields` has the name of each field of a record, with its formula if it is computed. The result has
/// the positions of the computed ones. The error names a field that is on a cycle.
pub fn computing_order(fields: &[(&str, Option<&Term>)]) -> Result<Vec<usize>, (usize, Mistake)> {
    let inputs: Vec<_> = fields
        .iter()
        .map(|(_, formula)| inputs(*formula, fields))
        .collect();
    let mut is_known: Vec<_> = fields
        .iter()
        .map(|(_, formula)| formula.is_none())
        .collect();
    let mut order = Vec::new();
    loop {
        let count_before = order.len();
        for index in 0..fields.len() {
            if !is_known[index] && inputs[index].iter().all(|input| is_known[input.field]) {
                is_known[index] = true;
                order.push(index);
            }
        }
        if order.len() == count_before {
            break;
        }
    }
    let Some(mut index) = is_known.iter().position(|is_known| !is_known) else {
        return Ok(order);
    };

    // Each field that is left waits for another, so following them comes round to one already seen.
    let mut trail = Vec::new();
    while let Some(input) = inputs[index].iter().find(|input| !is_known[input.field]) {
        trail.push(index);
        if let Some(start) = trail.iter().position(|seen| *seen == input.field) {
            let cycle = trail[start..].iter().chain([&input.field]);
            let names: Vec<_> = cycle.map(|index| shortened(fields[*index].0)).collect();
            let message = format!(
                "a `computed` field cannot depend on itself, as in `{}`; have one of these read \
                from the document, and compare it in a `check`",
                names.join("` from `")
            );
            return Err((index, Mistake::new(input.span, message)));
        }
        index = input.field;
    }
    Ok(order)
}

/// A field of the same record that a formula reads.
struct Input {
    field: usize,
    span: Span,
}

fn inputs(formula: Option<&Term>, fields: &[(&str, Option<&Term>)]) -> Vec<Input> {
    let paths = formula.into_iter().flat_map(Term::paths);
    let found = paths.filter_map(|path| {
        let field = fields.iter().position(|(name, _)| *name == path[0].text)?;
        let span = path[0].span;
        Some(Input { field, span })
    });
    found.collect()
}
