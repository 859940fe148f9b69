//! The limits on a loaded or stored declaration, so that no code that walks it panics or runs long.

use crate::issue::excerpt;
use crate::json::Number;
use crate::schema::Rule;
use crate::schema::declaration::{
    Body, Declaration, Field, Form, MAX_DEFAULT_BYTES, Missing, Record, Style, Tagging,
};
use crate::schema::pattern::PatternCompiler;
use crate::schema::rules::Regex;

/// The most types, and the most fields in one type.
const MAX_NAMES: usize = 2000;
const MAX_DEPTH: usize = 128;
/// How many newtypes, unions and flattened types may stand for one value, each inside the last.
const MAX_LAYERS: usize = 12;
/// The size of the stored form with each reference written out, as a provider's schema has them.
const MAX_WRITTEN_BYTES: usize = 16 << 20;

pub(super) fn admit(declaration: &Declaration) -> Result<(), String> {
    let types = &declaration.types;
    if types.len() > MAX_NAMES {
        return Err(format!("it has more than {MAX_NAMES} types"));
    }
    let is_dangling = |form: &Form| matches!(form, Form::Named(index) if *index >= types.len());
    if forms(declaration).any(is_dangling) {
        return Err("it names a type that it does not have".to_owned());
    }
    if !forms(declaration).all(has_sound_bounds) {
        return Err("it has an integer type whose bounds are damaged".to_owned());
    }
    for declared in types {
        check(&declared.body).map_err(|why| format!("{} {why}", excerpt(&declared.name)))?;
    }
    let size = |json: serde_json::Result<String>| json.map_or(0, |json| json.len());
    let mut walk = LimitWalk {
        declaration,
        sizes: types.iter().map(serde_json::to_string).map(size).collect(),
        open: Vec::new(),
        written: 0,
    };
    walk.write(size(serde_json::to_string(&declaration.root)))?;
    walk.form(&declaration.root, Nesting::default()).map(drop)
}

pub(super) fn compile_patterns(declaration: &Declaration) -> Result<(), String> {
    let mut compiler = PatternCompiler::default();
    for rule in declaration.rules() {
        if let Rule::Regex(Regex(pattern)) = rule {
            compiler.compile(pattern)?;
        }
    }
    Ok(())
}

fn forms(declaration: &Declaration) -> impl Iterator<Item = &Form> {
    let outermost = declaration.fields().map(|field| &field.form);
    outermost.chain([&declaration.root]).flat_map(Form::all)
}

fn has_sound_bounds(form: &Form) -> bool {
    let Form::Integer { min, max, .. } = form else {
        return true;
    };
    let is_integer = |bound| matches!(bound, &Number::Exact { scale: 0, .. });
    is_integer(min) && is_integer(max) && max.to_f64() > 0.0
}

fn check(body: &Body) -> Result<(), String> {
    let is_sound = |record: &Record| match record.style {
        Style::Named => true,
        Style::Tuple => record.fields.iter().all(|field| !field.flatten),
        Style::Newtype => record.fields.len() == 1,
        Style::Unit => record.fields.is_empty(),
    };
    let is_whole = match body {
        Body::Struct(_) => true,
        Body::Cited(record) => record.style == Style::Named && record.fields.len() == 2,
        Body::Enum(it) => it.tagged <= it.variants.len() && it.other < Some(it.tagged),
    };
    if !is_whole || !body.records().iter().all(is_sound) {
        return Err("is damaged".to_owned());
    }
    for record in body.records() {
        if record.fields.len() > MAX_NAMES {
            return Err(format!("has more than {MAX_NAMES} fields"));
        }
        let is_long = |field: &Field| matches!(&field.missing, Missing::Default(json) if json.len() > MAX_DEFAULT_BYTES);
        if record.fields.iter().any(is_long) {
            return Err(format!(
                "has a default of more than {MAX_DEFAULT_BYTES} bytes"
            ));
        }
    }
    Ok(())
}

/// Follows every path through a declaration, up to where a path meets a type again.
struct LimitWalk<'d> {
    declaration: &'d Declaration,
    sizes: Vec<usize>,
    /// The types on the current path, outermost first.
    open: Vec<usize>,
    written: usize,
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    /// How many of the last open types stand for this same value.
    layers: usize,
    /// Whether its keys are merged into an object, so that it must be written out in place.
    is_merged: bool,
}

impl Nesting {
    fn inside(self) -> Self {
        Self {
            depth: self.depth,
            ..Self::default()
        }
    }
}

impl LimitWalk<'_> {
    fn write(&mut self, bytes: usize) -> Result<(), String> {
        self.written = self.written.saturating_add(bytes);
        if self.written > MAX_WRITTEN_BYTES {
            let limit = MAX_WRITTEN_BYTES >> 20;
            return Err(format!(
                "it is larger than {limit} MiB with its references written out"
            ));
        }
        Ok(())
    }

    /// Gives the number of arms that the form has as a union.
    fn form(&mut self, form: &Form, mut nesting: Nesting) -> Result<usize, String> {
        nesting.depth += 1;
        if nesting.depth > MAX_DEPTH {
            return Err("it nests too deeply".to_owned());
        }
        match form {
            Form::Named(index) => self.named(*index, nesting),
            Form::Optional(inner) => Ok(self.form(inner, nesting)?.saturating_add(1)),
            Form::Ruled { form, .. } | Form::Coded(_, form) | Form::Standard(form) => {
                self.form(form, nesting)
            }
            _ => {
                for child in form.children() {
                    self.form(child, nesting.inside())?;
                }
                Ok(1)
            }
        }
    }

    fn named(&mut self, index: usize, mut nesting: Nesting) -> Result<usize, String> {
        let declared = &self.declaration.types[index];
        let name = || excerpt(&declared.name);
        if self.open[self.open.len() - nesting.layers..].contains(&index) {
            return Err(format!("{} is defined as itself", name()));
        }
        let goes_by_name = !nesting.is_merged && !matches!(declared.body, Body::Cited(_));
        if goes_by_name && self.open.contains(&index) {
            return Ok(1);
        }
        nesting.layers += 1;
        if nesting.layers > MAX_LAYERS {
            return Err(format!("{} lies inside too many unions", name()));
        }
        self.write(self.sizes[index])?;
        self.open.push(index);
        let mut arms = 0_usize;
        for (position, record) in declared.body.records().iter().enumerate() {
            let nesting = match &declared.body {
                Body::Enum(it) if position < it.tagged => match it.tagging {
                    Tagging::Internal { .. } => Nesting {
                        is_merged: true,
                        ..nesting
                    },
                    _ => nesting.inside(),
                },
                _ => nesting,
            };
            arms = arms.saturating_add(self.record(record, nesting, self.sizes[index])?);
        }
        self.open.pop();
        Ok(arms)
    }

    fn record(
        &mut self,
        record: &Record,
        nesting: Nesting,
        own_size: usize,
    ) -> Result<usize, String> {
        let before = self.written;
        let mut arms = match record.style {
            Style::Tuple => record.fields.len() - record.shortest() + 1,
            _ => 1,
        };
        for field in &record.fields {
            if field.flatten || record.style == Style::Newtype {
                let is_merged = nesting.is_merged || field.flatten;
                arms = arms.saturating_mul(self.form(
                    &field.form,
                    Nesting {
                        is_merged,
                        ..nesting
                    },
                )?);
            } else {
                self.form(&field.form, nesting.inside())?;
            }
        }
        // Each arm repeats the fields that all of them share.
        if record.style != Style::Newtype || nesting.is_merged {
            let each = self.written - before + own_size;
            self.write(each.saturating_mul(arms.saturating_sub(1)))?;
        }
        Ok(arms)
    }
}
