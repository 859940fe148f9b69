//! Parses a list of attributes.

use crate::constant::{Constant, Value};
use crate::cursor::Cursor;
use crate::expression::{Name, Term, TermKind};
use crate::mistake::{Mistake, Parsed, refuse};
use crate::parser;
use crate::rule::{Rule, RuleKind, Severity, Sign};
use crate::token::{Dialect, Span, Token};

/// Of `each`, `when`, `warn` and `review`, each inside the last.
const MAX_NESTING: usize = 8;

/// The attributes that hold rules.
const GROUP_KEYS: [&str; 4] = ["each", "when", "warn", "review"];
/// The attributes that are no rule on a value.
const OTHER_KEYS: [&str; 4] = ["check", "required_if", "computed", "description"];
/// The attributes that name Rust code.
const RUST_KEYS: [&str; 3] = ["validate", "as", "crate"];

/// The attributes of a type, a variant or a field, not yet known to be in their place.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub description: Option<String>,
    pub rules: Vec<Rule>,
    pub checks: Vec<Check>,
    pub required_if: Option<Keyed<Term>>,
    pub computed: Option<Keyed<Term>>,
    /// The key of `grounded = false`.
    pub ungrounded: Option<Name>,
    pub validators: Vec<Validator>,
    /// The type in `as = Type`.
    pub read_as: Option<Keyed<Span>>,
    /// The path in `crate = path`.
    pub core: Option<Keyed<Span>>,
}

#[derive(Clone, Debug)]
pub struct Keyed<T> {
    pub key: Name,
    pub value: T,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub key: Name,
    pub severity: Severity,
    pub condition: Term,
    pub tolerance: Option<Tolerance>,
    pub when: Option<Term>,
    pub unless: Option<Term>,
    pub message: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Tolerance {
    Fixed(Constant),
    Computed(Term),
}

impl Tolerance {
    /// The message for a fixed one below 0.
    pub const NEGATIVE: &str = "`tolerance` must be 0 or more";
}

/// `validate = function`. Inside `each` it is the same: its argument's type says what it applies to.
#[derive(Clone, Debug)]
pub struct Validator {
    pub function: Span,
    pub severity: Severity,
}

impl Attributes {
    /// Adds the attributes in `span`. It goes on after one that is wrong, and gives all the mistakes.
    pub fn parse(&mut self, tokens: &[Token], span: Span, dialect: Dialect) -> Vec<Mistake> {
        let mut parser = ListParser {
            attributes: self,
            mistakes: Vec::new(),
        };
        let entries = Cursor::new(tokens, span, dialect).entries();
        let rules = parser.list(&entries, &Enclosure::default());
        let mistakes = parser.mistakes;
        self.rules.extend(rules);
        mistakes
    }

    /// Takes a plain `grounded` from the rules of a type, where it stands for each field that it fits.
    pub fn take_grounded(&mut self) -> Option<Rule> {
        let is_plain = |rule: &Rule| matches!(rule.kind, RuleKind::Grounded(Sign::Plain, _));
        let position = self.rules.iter().position(is_plain)?;
        Some(self.rules.remove(position))
    }

    /// Takes the checks inside `warn` and `review`, which may stand on a field of their record.
    pub fn take_soft_checks(&mut self) -> Vec<Check> {
        let is_soft = |check: &mut Check| !check.severity.is_repair();
        self.checks.extract_if(.., is_soft).collect()
    }

    /// Whether a `grounded` on the type leaves the field with these attributes alone.
    pub fn settles_grounding(&self) -> bool {
        self.ungrounded.is_some()
            || self.computed.is_some()
            || self.rules.iter().any(|rule| rule.grounding().is_some())
    }

    /// The attributes that cannot stand beside another one here.
    pub fn contradictions(&self) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        let grounded = self.rules.iter().find_map(Rule::grounding);
        if let (Some(key), Some(_)) = (&self.ungrounded, grounded) {
            let message = "this field is also marked `grounded`; remove one of the two";
            mistakes.push(Mistake::new(key.span, message));
        }
        if self.computed.is_some() {
            let required_if = self.required_if.as_ref().map(|it| &it.key);
            let read_as = self.read_as.as_ref().map(|it| &it.key);
            for key in [grounded, required_if, read_as].into_iter().flatten() {
                let message = format!(
                    "a `computed` field is not read, so it cannot have `{}`; to compare a printed \
                    value with a formula, use `check`",
                    key.text
                );
                mistakes.push(Mistake::new(key.span, message));
            }
        }
        mistakes
    }
}

/// The groups that stand around an attribute.
#[derive(Clone, Default)]
struct Enclosure {
    /// Their keys, outermost first.
    keys: Vec<String>,
    severity: Severity,
}

impl Enclosure {
    fn entering(&self, key: &Name) -> Parsed<Self> {
        if self.keys.len() == MAX_NESTING {
            return refuse(key.span, format!("`{}` nests too deeply", key.text));
        }
        let mut inner = self.clone();
        inner.keys.push(key.text.clone());
        match key.text.as_str() {
            "warn" => inner.severity = Severity::Warn,
            "review" => inner.severity = Severity::Review,
            _ => {}
        }
        Ok(inner)
    }

    /// Refuses `key` if it cannot stand here.
    fn admit(&self, key: &Name) -> Parsed<()> {
        for group in &self.keys {
            let is_soft = matches!(group.as_str(), "warn" | "review");
            let advice = match (key.text.as_str(), group.as_str()) {
                ("check", "when") => "write `check(.., when = condition)` on the type",
                ("check", "each") => "write `check(all(..))` on the type",
                ("required_if", _) if is_soft => "write `check(field.is_some(), when = condition)`",
                ("validate", "when") => "test the condition in a function on the type",
                ("warn" | "review" | "hint" | "example", _) if is_soft => "move it outside",
                ("required_if" | "computed" | "description" | "as" | "crate", _) => {
                    "move it outside"
                }
                _ => continue,
            };
            let message = format!("`{}` cannot stand inside `{group}`; {advice}", key.text);
            return refuse(key.span, message);
        }
        Ok(())
    }
}

struct ListParser<'a> {
    attributes: &'a mut Attributes,
    mistakes: Vec<Mistake>,
}

impl ListParser<'_> {
    /// Gives the rules among the entries, and adds the rest to the attributes.
    fn list(&mut self, entries: &[Cursor<'_>], around: &Enclosure) -> Vec<Rule> {
        let mut rules = Vec::new();
        for entry in entries {
            match self.entry(*entry, around) {
                Ok(more) => rules.extend(more),
                Err(mistake) => self.mistakes.push(mistake),
            }
        }
        rules
    }

    fn entry(&mut self, mut rest: Cursor<'_>, around: &Enclosure) -> Parsed<Vec<Rule>> {
        let key = rest.name()?;
        around.admit(&key)?;
        let name = key.text.as_str();
        if GROUP_KEYS.contains(&name) {
            return self.group(key.clone(), &rest.arguments(&key)?, around);
        }
        let is_opt_out =
            matches!(rest.rest(), [Token::Mark("="), Token::Word(word)] if word == "false");
        if name == "grounded" && is_opt_out && around.keys.is_empty() {
            self.attributes.ungrounded = Some(key);
            return Ok(Vec::new());
        }
        if !Rule::KEYS.contains(&name) {
            return self.other(&key, rest, around.severity).map(|()| Vec::new());
        }
        let rule = Rule::parse(key, rest)?;
        Ok(vec![match around.severity {
            Severity::Repair => rule,
            severity => Rule {
                key: rule.key.clone(),
                kind: RuleKind::Soft(severity, rule.into()),
            },
        }])
    }

    fn group(
        &mut self,
        key: Name,
        entries: &[Cursor<'_>],
        around: &Enclosure,
    ) -> Parsed<Vec<Rule>> {
        let inside = around.entering(&key)?;
        match (key.text.as_str(), entries) {
            ("each", _) => Ok(Rule::each(&key, self.list(entries, &inside))),
            ("when", [condition, rules @ ..]) if !rules.is_empty() => {
                let rules = self.list(rules, &inside);
                let kind = RuleKind::When(parser::term(*condition)?, rules);
                Ok(vec![Rule { key, kind }])
            }
            ("when", _) => refuse(
                key.span,
                "expected a condition and then rules, as in `when(country == \"DE\", length = 11)`",
            ),
            _ => Ok(self.list(entries, &inside)),
        }
    }

    /// Adds an attribute that is no rule on a value.
    fn other(&mut self, key: &Name, rest: Cursor<'_>, severity: Severity) -> Parsed<()> {
        let attributes = &mut *self.attributes;
        let value = || rest.value(key);
        let term = || Ok(keyed(key, parser::term(value()?)?));
        let code = || Ok(keyed(key, value()?.span()));
        match key.text.as_str() {
            name if RUST_KEYS.contains(&name) && rest.dialect == Dialect::Schema => refuse(
                key.span,
                format!("`{name}` names Rust code, which a schema cannot run"),
            ),
            "description" => once(key, &mut attributes.description, value()?.text()?),
            "required_if" => once(key, &mut attributes.required_if, term()?),
            "computed" => once(key, &mut attributes.computed, term()?),
            "as" => once(key, &mut attributes.read_as, code()?),
            "crate" => once(key, &mut attributes.core, code()?),
            "validate" => {
                let function = value()?.span();
                attributes.validators.push(Validator { function, severity });
                Ok(())
            }
            "check" => self.check(key.clone(), &rest.arguments(key)?, severity),
            name => {
                let mut known = [&Rule::KEYS[..], &GROUP_KEYS, &OTHER_KEYS].concat();
                if rest.dialect == Dialect::Rust {
                    known.extend(RUST_KEYS);
                }
                Err(Mistake::unknown(key.span, "attribute", name, &known))
            }
        }
    }

    /// There is at least one entry.
    fn check(&mut self, key: Name, entries: &[Cursor<'_>], severity: Severity) -> Parsed<()> {
        let mut check = Check {
            key,
            severity,
            condition: parser::term(entries[0])?,
            tolerance: None,
            when: None,
            unless: None,
            message: None,
        };
        for option in &entries[1..] {
            self.mistakes.extend(check.add_option(*option).err());
        }
        self.attributes.checks.push(check);
        Ok(())
    }
}

impl Check {
    fn add_option(&mut self, mut rest: Cursor<'_>) -> Parsed<()> {
        let key = rest.name()?;
        let value = || rest.value(&key);
        match key.text.as_str() {
            "tolerance" => once(&key, &mut self.tolerance, tolerance(value()?)?),
            "when" => once(&key, &mut self.when, parser::term(value()?)?),
            "unless" => once(&key, &mut self.unless, parser::term(value()?)?),
            "message" => once(&key, &mut self.message, value()?.text()?),
            name => {
                let known = ["tolerance", "when", "unless", "message"];
                Err(Mistake::unknown(key.span, "attribute", name, &known))
            }
        }
    }
}

fn tolerance(value: Cursor<'_>) -> Parsed<Tolerance> {
    let is_rust = value.dialect == Dialect::Rust;
    match parser::term(value) {
        Ok(term) if matches!(term.kind, TermKind::Constant(_)) => {
            Constant::number(value).map(Tolerance::Fixed)
        }
        Ok(term) if !is_rust || !term.paths().is_empty() => Ok(Tolerance::Computed(term)),
        Err(mistake) if !is_rust => Err(mistake),
        // Such as `CENT / 2.0` or `dec!(0.01)`.
        _ => Ok(Tolerance::Fixed(Constant {
            value: Value::Rust,
            span: value.span(),
        })),
    }
}

fn keyed<T>(key: &Name, value: T) -> Keyed<T> {
    Keyed {
        key: key.clone(),
        value,
    }
}

fn once<T>(key: &Name, slot: &mut Option<T>, value: T) -> Parsed<()> {
    match slot.replace(value) {
        Some(_) => refuse(key.span, format!("`{}` is given twice", key.text)),
        None => Ok(()),
    }
}
