//! A failed check as a sentence, in which each value is a link.

use super::{Phrase, Sentences, capitalised, figures, names};
use crate::issue::{Evidence, Path, Segment};
use crate::json::Arithmetic;
use crate::schema::{Comparison, Expr, Family, Function, Reducer, Scalar, Step};
use crate::validate::{Evaluated, Explanation};

/// The columns that a person means by "the lines add up".
const MAIN_COLUMNS: [&str; 2] = ["amount", "total"];

/// How a condition is put.
#[derive(Clone, Copy)]
struct Mood {
    /// "must be", and not "is".
    is_demand: bool,
    is_negated: bool,
}

const FACT: Mood = Mood {
    is_demand: false,
    is_negated: false,
};

struct CheckSentence<'a> {
    sentences: &'a Sentences<'a>,
    /// The record that has the check.
    record: &'a Path,
    phrases: Vec<Phrase>,
}

pub(super) fn sentence(explanation: &Explanation, sentences: &Sentences<'_>) -> Vec<Phrase> {
    let mut sentence = CheckSentence {
        sentences,
        record: &explanation.record,
        phrases: Vec::new(),
    };
    let failed = &explanation.failed;
    let is_constant = |side: &Evaluated| matches!(side.expr, Expr::Constant(_));
    match (&failed.expr, &failed.parts[..]) {
        // The field at fault comes last.
        (Expr::Comparison(_, Comparison::Equal, _), [left, right])
            if !explanation.is_incomputable && !is_constant(left) && !is_constant(right) =>
        {
            sentence.fact(right);
            sentence.say(", but ");
            sentence.fact(left);
        }
        _ => sentence.clause(
            failed,
            Mood {
                is_demand: true,
                ..FACT
            },
        ),
    }
    sentence.say(".");
    if explanation.is_incomputable {
        sentence.say(" This cannot be worked out, as when something is divided by zero.");
    } else if let Some(tolerance) = &explanation.tolerance {
        sentence.say(&format!(
            " They may differ by {}.",
            sentences.amount(tolerance)
        ));
    }
    let mut phrases = sentence.phrases;
    phrases[0].text = capitalised(&phrases[0].text);
    if let Some(message) = &explanation.message {
        let message = super::sentence(message.trim_end_matches('.'));
        phrases.insert(0, Phrase::plain(message + " "));
    }
    phrases
}

impl CheckSentence<'_> {
    fn say(&mut self, words: &str) {
        match self.phrases.last_mut() {
            Some(last) if last.path.is_none() => last.text += words,
            _ => self.phrases.push(Phrase::plain(words)),
        }
    }

    /// As in `the total is 1,240.00`.
    fn fact(&mut self, side: &Evaluated) {
        let verb = match (&side.expr, &side.parts[..]) {
            (Expr::Sum(steps, _), _) => {
                let (list, column) = self.list_and_column(steps);
                match column.filter(|it| !MAIN_COLUMNS.contains(&it.as_str())) {
                    Some(column) => self.say(&format!("the {column} of the {list} adds up")),
                    None => self.say(&format!("the {list} add up")),
                }
                " to "
            }
            (Expr::Fallback(..), [field, _]) if field.value.is_some() => return self.fact(field),
            (Expr::Arithmetic(..) | Expr::Call(..) | Expr::If(..), _) => {
                self.noun(side);
                " comes to "
            }
            _ => {
                self.name(side);
                " is "
            }
        };
        self.say(verb);
        self.value(side);
    }

    /// A value with its name, as in `the net (100.00) plus the tax (19.00)`.
    fn noun(&mut self, part: &Evaluated) {
        self.name(part);
        let has_own_value = part.expr.steps().is_some()
            || matches!(
                part.expr,
                Expr::Aggregate(_) | Expr::Previous(_) | Expr::Call(Function::Today, _)
            );
        if has_own_value && part.value.is_some() {
            self.say(" (");
            self.value(part);
            self.say(")");
        }
    }

    fn name(&mut self, part: &Evaluated) {
        match (&part.expr, &part.parts[..]) {
            (Expr::Field(steps) | Expr::Present(steps), _) => {
                self.say(&format!("the {}", self.field(steps)));
            }
            (Expr::Sum(steps, _), _) => match self.list_and_column(steps) {
                (list, Some(column)) if !MAIN_COLUMNS.contains(&column.as_str()) => {
                    self.say(&format!("the {column} of all {list}"));
                }
                (list, _) => self.say(&format!("the sum of the {list}")),
            },
            (Expr::Len(steps), _) if steps.last().is_some_and(|it| it.family == Family::Text) => {
                self.say(&format!("the length of the {}", self.field(steps)));
            }
            (Expr::Len(steps), _) => self.say(&format!("the number of {}", self.field(steps))),
            (Expr::Constant(_), _) => self.value(part),
            (Expr::Fallback(..), [field, _]) => self.noun(field),
            (Expr::Arithmetic(_, operator, _), [left, right]) => {
                self.arithmetic(left, *operator, right);
            }
            (Expr::Negative(_), [inner]) => self.around("minus ", inner, ""),
            (Expr::Previous(_), [inner]) => {
                self.name(inner);
                self.say(" of the row before");
            }
            (Expr::If(..), [condition, then, otherwise]) => {
                self.around("", then, " if ");
                self.clause(condition, FACT);
                self.around(", or else ", otherwise, ",");
            }
            (Expr::Call(Function::Today, _), _) => self.say("today"),
            (Expr::Call(Function::Round, _), [inner, ..]) => self.around("", inner, ", rounded,"),
            (Expr::Call(Function::Abs, _), [inner]) => self.around("", inner, " without its sign"),
            (Expr::Call(Function::Len, _), [inner]) => self.around("the length of ", inner, ""),
            (Expr::Call(function @ (Function::Min | Function::Max), _), [a, b]) => {
                let lead = if *function == Function::Min {
                    "the lesser of "
                } else {
                    "the greater of "
                };
                self.around(lead, a, " and ");
                self.noun(b);
            }
            (Expr::Aggregate(rows), [value, filter @ ..])
                if !matches!(rows.reducer, Reducer::All | Reducer::Any) =>
            {
                self.aggregate(part, rows.reducer, value);
                self.filter(filter);
            }
            _ => {
                self.say("whether ");
                self.clause(part, FACT);
            }
        }
    }

    fn around(&mut self, lead: &str, part: &Evaluated, tail: &str) {
        self.say(lead);
        self.noun(part);
        self.say(tail);
    }

    fn arithmetic(&mut self, left: &Evaluated, operator: Arithmetic, right: &Evaluated) {
        let is_sum = |it: &Evaluated| {
            matches!(
                it.expr,
                Expr::Arithmetic(_, Arithmetic::Add | Arithmetic::Subtract, _)
            )
        };
        let is_compound = |it: &Evaluated| matches!(it.expr, Expr::Arithmetic(..));
        let (word, are_bracketed) = match operator {
            Arithmetic::Add => (" plus ", [false, false]),
            Arithmetic::Subtract => (" minus ", [false, is_sum(right)]),
            Arithmetic::Multiply => (" times ", [is_sum(left), is_sum(right)]),
            Arithmetic::Divide => (" divided by ", [is_sum(left), is_compound(right)]),
        };
        let [first, second] = are_bracketed.map(|it| if it { ("[", "]") } else { ("", "") });
        self.around(first.0, left, first.1);
        self.say(word);
        self.around(second.0, right, second.1);
    }

    fn aggregate(&mut self, whole: &Evaluated, reducer: Reducer, value: &Evaluated) {
        let list = self.list_of(whole);
        let which = match reducer {
            Reducer::Count => return self.say(&format!("the number of {list}")),
            Reducer::Min => "lowest",
            Reducer::Max => "highest",
            Reducer::First => "first",
            Reducer::Last => "last",
            _ => return self.around("the sum of ", value, &format!(" in the {list}")),
        };
        match &value.expr {
            Expr::Field(steps) => {
                self.say(&format!("the {which} {} in the {list}", self.field(steps)));
            }
            _ => self.around(
                &format!("the {which} value of "),
                value,
                &format!(" in the {list}"),
            ),
        }
    }

    fn filter(&mut self, filter: &[Evaluated]) {
        for condition in filter {
            self.say(" where ");
            self.clause(condition, FACT);
        }
    }

    fn clause(&mut self, part: &Evaluated, mood: Mood) {
        let negated = Mood {
            is_negated: !mood.is_negated,
            ..mood
        };
        match (&part.expr, &part.parts[..]) {
            (Expr::Not(_), [inner]) => self.clause(inner, negated),
            (Expr::And(..) | Expr::Or(..), [left, right]) => {
                let is_and = matches!(part.expr, Expr::And(..)) != mood.is_negated;
                self.clause(left, mood);
                self.say(if is_and { ", and " } else { ", or " });
                self.clause(right, mood);
            }
            (Expr::If(..), [condition, then, otherwise]) => {
                let (is_negated, branch) = match condition.value {
                    Some(Scalar::Bool(true)) => (false, then),
                    _ => (true, otherwise),
                };
                self.say("if ");
                self.clause(condition, Mood { is_negated, ..FACT });
                self.say(", ");
                self.clause(branch, mood);
            }
            (Expr::Comparison(_, operator, _), [left, right]) => {
                let is_time = |it: &Evaluated| matches!(it.value, Some(Scalar::Moment(_)));
                let mood = if *operator == Comparison::NotEqual {
                    negated
                } else {
                    mood
                };
                self.around("", left, verb(mood));
                self.around(
                    relation(*operator, is_time(left) || is_time(right)),
                    right,
                    "",
                );
            }
            (Expr::Call(Function::StartsWith, _), [text, start]) => {
                self.around("", text, verb(mood));
                self.around("a text that begins with ", start, "");
            }
            (Expr::Aggregate(rows), [value, filter @ ..])
                if matches!(rows.reducer, Reducer::All | Reducer::Any) =>
            {
                let is_all = (rows.reducer == Reducer::All) != mood.is_negated;
                let share = if is_all { "each" } else { "at least one" };
                self.say(&format!("in {share} of the {}", self.list_of(part)));
                self.filter(filter);
                self.say(", ");
                self.clause(value, mood);
            }
            (Expr::Constant(_), _) => self.say("that is not allowed"),
            (Expr::Field(steps), _) if steps.last().is_some_and(|it| it.family == Family::Bool) => {
                self.say(&format!("“{}”{}set", self.field(steps), verb(mood)));
            }
            (Expr::Field(steps) | Expr::Present(steps), _) => {
                self.say(&format!("the {}{}given", self.field(steps), verb(mood)));
            }
            (Expr::Previous(_) | Expr::Fallback(..), [inner, ..]) => self.clause(inner, mood),
            (other, _) => self.say(&format!("{other}{}true", verb(mood))),
        }
    }

    /// The value, as a link if it is that of a field or of a list's column.
    fn value(&mut self, part: &Evaluated) {
        let text = match &part.value {
            None => "empty".to_owned(),
            Some(Scalar::Bool(value)) => if *value { "yes" } else { "no" }.to_owned(),
            Some(Scalar::Text(text)) => format!("“{}”", crate::issue::excerpt(text)),
            Some(Scalar::Amount(amount)) => self.sentences.amount(&amount.to_string()),
            Some(moment) => figures::day(&moment.to_string()).unwrap_or_else(|| moment.to_string()),
        };
        let read = match (&part.expr, &part.parts[..]) {
            (Expr::Aggregate(_) | Expr::Previous(_) | Expr::Fallback(..), [inner, ..]) => {
                inner.first_field()
            }
            _ => Some(part),
        };
        let Some((path, steps)) = read.and_then(|it| it.path.as_ref().zip(it.expr.steps())) else {
            return self.say(&text);
        };
        let key = steps.iter().rev().find_map(|step| step.wire.as_deref());
        let is_named = |one: &&Evidence| {
            one.path().starts_with(path)
                && (one.path() == path
                    || one
                        .path()
                        .segments()
                        .any(|it| Some(it) == key.map(Segment::Key)))
        };
        let evidence = self.sentences.evidence.iter().filter(is_named);
        self.phrases.push(Phrase {
            text,
            path: Some(path.clone()),
            spans: evidence.flat_map(Evidence::spans).cloned().collect(),
        });
    }

    /// The name of each field on the way, and whether it is a list.
    fn nouns(&self, steps: &[Step]) -> Vec<(String, bool)> {
        let mut cursor = self.sentences.schema.cursor().at(self.record);
        let keys = steps.iter().filter_map(|step| step.wire.as_deref());
        let nouns = keys.map(|key| {
            let field = cursor.field(key);
            let is_list = field.is_list();
            let noun = names::noun(key, &field);
            cursor = if is_list { field.element(0) } else { field };
            (noun, is_list)
        });
        nouns.collect()
    }

    /// The field's name, after those of the objects around it within its row, as in `seller country`.
    fn field(&self, steps: &[Step]) -> String {
        let nouns = self.nouns(steps);
        let mut outer = nouns.iter().take(nouns.len().saturating_sub(1));
        let start = outer
            .rposition(|(_, is_list)| *is_list)
            .map_or(0, |at| at + 1);
        let names: Vec<_> = nouns[start..]
            .iter()
            .map(|(noun, _)| noun.as_str())
            .collect();
        names.join(" ")
    }

    /// The innermost list on the way, and the field of its rows unless those are bare values.
    fn list_and_column(&self, steps: &[Step]) -> (String, Option<String>) {
        let mut nouns = self.nouns(steps);
        let at = nouns.iter().rposition(|(_, is_list)| *is_list).unwrap_or(0);
        let column = (at + 1 < nouns.len()).then(|| self.field(steps));
        nouns.truncate(at + 1);
        (nouns.pop().unwrap_or_default().0, column)
    }

    fn list_of(&self, aggregate: &Evaluated) -> String {
        let is_in_list = |it: &Expr| {
            it.steps()
                .is_some_and(|steps| steps.iter().any(|step| step.lists > 0))
        };
        let steps = aggregate.expr.find(&is_in_list).and_then(Expr::steps);
        steps.map_or_else(|| "rows".to_owned(), |steps| self.list_and_column(steps).0)
    }
}

fn verb(mood: Mood) -> &'static str {
    match (mood.is_demand, mood.is_negated) {
        (true, false) => " must be ",
        (true, true) => " must not be ",
        (false, false) => " is ",
        (false, true) => " is not ",
    }
}

fn relation(operator: Comparison, is_time: bool) -> &'static str {
    match (operator, is_time) {
        (Comparison::Equal | Comparison::NotEqual, _) => "",
        (Comparison::Less, false) => "less than ",
        (Comparison::LessOrEqual, false) => "at most ",
        (Comparison::Greater, false) => "more than ",
        (Comparison::GreaterOrEqual, false) => "at least ",
        (Comparison::Less, true) => "before ",
        (Comparison::LessOrEqual, true) => "on or before ",
        (Comparison::Greater, true) => "after ",
        (Comparison::GreaterOrEqual, true) => "on or after ",
    }
}
