//! Finds the fields that an expression names, and lists what it requires of their types.

use crate::attribute::{Check, Tolerance};
use crate::constant::{Constant, Value};
use crate::expression::{Aggregate, Fallback, Name, Term, TermKind};
use crate::family::Family;
use crate::mistake::{Mistake, shortened, suggestion};
use crate::operator::{Function, Reducer};
use crate::requirement::{ListCount, Requirement, Test, TypeOf};
use crate::token::{Span, Token};

const ORDERED: &[Family] = &[
    Family::Number,
    Family::Text,
    Family::Date,
    Family::Time,
    Family::LocalDateTime,
    Family::Instant,
];
/// The families whose values an expression can yield.
const SCALAR: &[Family] = &[
    Family::Bool,
    Family::Number,
    Family::Text,
    Family::Date,
    Family::Time,
    Family::LocalDateTime,
    Family::Instant,
    Family::Enum,
];

const NO_LENGTH: &str = "`len` needs one string, list or map";
const NO_SUM: &str =
    "`sum` needs a list of numbers, or a number inside a list, as in `sum(lines.amount)`";

pub struct Findings<'t> {
    /// Those that need no types to be seen.
    pub mistakes: Vec<Mistake>,
    /// In groups. Only the first of a group that fails is a mistake of its own.
    pub requirements: Vec<Vec<Requirement<'t>>>,
}

/// Checks the expressions of one record.
pub struct Checker<'t> {
    tokens: &'t [Token],
    fields: &'t [&'t str],
    mistakes: Vec<Mistake>,
    requirements: Vec<Vec<Requirement<'t>>>,
    /// For each aggregate around the term that is being checked, the lists of its own paths.
    rows: Vec<Vec<ListCount<'t>>>,
    /// The type that each comparison so far is made in.
    compared: Vec<TypeOf<'t>>,
}

impl<'t> Checker<'t> {
    /// `fields` are the names of the record's own fields.
    pub fn new(tokens: &'t [Token], fields: &'t [&'t str]) -> Self {
        Self {
            tokens,
            fields,
            mistakes: Vec::new(),
            requirements: Vec::new(),
            rows: Vec::new(),
            compared: Vec::new(),
        }
    }

    pub fn finish(self) -> Findings<'t> {
        Findings {
            mistakes: self.mistakes,
            requirements: self.requirements,
        }
    }

    pub fn check(&mut self, check: &'t Check) {
        self.condition(&check.condition);
        if let Some(tolerance) = &check.tolerance {
            self.tolerance(tolerance, &check.condition);
        }
        for condition in check.when.iter().chain(&check.unless) {
            self.condition(condition);
        }
    }

    /// A whole condition, as in `required_if` and `when`.
    pub fn condition(&mut self, term: &'t Term) {
        if term.paths().is_empty() {
            let message = "this names no field, so it says nothing about the record";
            self.mistakes.push(Mistake::new(term.span, message));
        }
        self.truth(term);
    }

    /// The formula of a `computed` field. `field` is the path of that field alone.
    pub fn formula(&mut self, field: &'t [Name], formula: &'t Term) {
        self.term(formula);
        let own = TypeOf::Field(field);
        let fits = formula.branches().into_iter().map(|branch| {
            let mut ways = Self::ways_to_spell(branch, &own, Some(field));
            ways.push(Test::Compares {
                left: own.clone(),
                right: self.type_of(branch),
                needs_order: false,
            });
            Test::AnyOf(ways)
        });
        let fits = Test::AllOf(fits.collect());
        self.requirements.push(vec![
            requirement(
                Test::Among(own, SCALAR),
                formula.span,
                "only a number, a string, a date, a `bool` or an enum can be `computed`",
            ),
            requirement(
                fits,
                formula.span,
                "this is not a value of the field's type",
            ),
        ]);
    }

    /// The key of `unique = key`. `path` is the list's field, and then the way from a row to the key.
    pub fn row_key(&mut self, path: &'t [Name]) {
        let mut group = self.reaching(path);
        for requirement in &mut group {
            if let Test::Exists([.., name]) = requirement.test {
                requirement.message = format!(
                    "the rows have no field `{}`; name one that they have, or write `unique` alone \
                    to compare whole rows",
                    shortened(&name.text)
                );
            }
        }
        let span = path[1].span.to(path[path.len() - 1].span);
        let is_single = Test::AtLeast(ListCount::Through(&path[..1]), ListCount::Above(path));
        let message = "this is inside a further list; put `unique` on that list";
        group.push(requirement(is_single, span, message));
        self.requirements.push(group);
    }

    fn tolerance(&mut self, tolerance: &'t Tolerance, condition: &'t Term) {
        let numbers = self.compared.iter();
        let numbers = numbers.map(|compared| Test::Among(compared.clone(), &[Family::Number]));
        let compares_numbers = Test::AnyOf(numbers.collect());
        let span = match tolerance {
            Tolerance::Fixed(constant) => constant.span,
            Tolerance::Computed(term) => term.span,
        };
        let message =
            "`tolerance` needs a comparison of numbers; for dates, write `due - issued <= 1`";
        self.require(compares_numbers, span, message);

        let term = match tolerance {
            Tolerance::Computed(term) => term,
            Tolerance::Fixed(constant) => {
                if constant.to_f64().is_some_and(|number| number < 0.0) {
                    self.mistakes.push(Mistake::new(span, Tolerance::NEGATIVE));
                }
                return;
            }
        };
        // The tolerance of `all(..)` and `any(..)` is worked out for each row.
        if let Some(aggregate) = condition.aggregate() {
            let lists = own_lists(aggregate);
            for needed in lists_of(term).own {
                let included = lists.iter().map(|own| own.includes(needed));
                let message = "this is inside a list that the check does not go through";
                self.require(Test::AnyOf(included.collect()), span, message);
            }
            self.rows.push(lists);
        }
        self.number(term, "`tolerance` must be a number");
        self.rows.clear();
    }

    /// A bare field that may be null counts as true when it has a value.
    fn truth(&mut self, term: &'t Term) {
        self.term(term);
        let mut ways = vec![Test::Among(self.type_of(term), &[Family::Bool])];
        if let TermKind::Field(path) = &term.kind {
            ways.push(Test::TellsByPresence(path));
        }
        let message = "this is not true or false; compare it with something";
        self.require(Test::AnyOf(ways), term.span, message);
    }

    fn number(&mut self, term: &'t Term, message: &str) {
        self.among(term, &[Family::Number], message);
    }

    fn among(&mut self, term: &'t Term, families: &'static [Family], message: &str) {
        self.term(term);
        self.require(
            Test::Among(self.type_of(term), families),
            term.span,
            message,
        );
    }

    fn term(&mut self, term: &'t Term) {
        match &term.kind {
            TermKind::Constant(_) => {}
            TermKind::Variant(name, path) => self.variant(name, path.as_deref()),
            TermKind::Field(path) | TermKind::Present(path) => self.single(path, term.span),
            TermKind::Len(path) => self.length(path, term.span),
            TermKind::ColumnSum(path, fallback) => self.column(path, fallback.as_ref(), term.span),
            TermKind::Fallback(inner, fallback) => self.fallback(inner, fallback),
            TermKind::Arithmetic(left, operator, right) => {
                self.term(left);
                self.term(right);
                let test = Test::Combines(self.type_of(left), *operator, self.type_of(right));
                let message = "arithmetic works on numbers, and on dates with days";
                self.require(test, term.span, message);
            }
            TermKind::Comparison(left, operator, right) => {
                self.term(left);
                self.term(right);
                self.comparison(left, right, operator.needs_order(), term.span);
                self.compared.push(self.type_of(left));
            }
            TermKind::Negative(inner) => {
                self.term(inner);
                let test = Test::Among(self.type_of(inner), &[Family::Number]);
                self.require(test, term.span, "only a number can be negated");
            }
            TermKind::Not(_) | TermKind::And(..) | TermKind::Or(..) => {
                term.children()
                    .into_iter()
                    .for_each(|side| self.truth(side));
            }
            TermKind::If(condition, then, otherwise) => {
                self.truth(condition);
                self.term(then);
                self.term(otherwise);
                let message = "the two branches of an `if` must be of one type";
                self.require(self.comparable(then, otherwise, false), term.span, message);
            }
            TermKind::Call(function, arguments) => self.call(*function, arguments),
            TermKind::Aggregate(aggregate) => self.aggregate(aggregate, term.span),
            TermKind::Previous(inner) => {
                self.term(inner);
                let in_a_list = lists_of(inner).own.into_iter().map(|it| it.is_at_least(1));
                let message =
                    "`previous` needs a field of the rows, as in `previous(rows.balance)`";
                self.require(Test::AnyOf(in_a_list.collect()), term.span, message);
            }
        }
    }

    fn variant(&mut self, name: &'t Name, path: Option<&'t [Name]>) {
        let text = shortened(&name.text);
        let Some(path) = path else {
            let message = format!(
                "no field beside `{text}` says which enum it is of; write its name as a string"
            );
            return self.mistakes.push(Mistake::new(name.span, message));
        };
        let field = self.text(path[0].span.to(path[path.len() - 1].span));
        let message = format!("`{field}` is no enum with a variant `{text}`");
        self.require(Test::HasVariant(path, name), name.span, &message);
    }

    /// The requirements that `path` leads to a value that a check can see.
    fn reaching(&mut self, path: &'t [Name]) -> Vec<Requirement<'t>> {
        let Name { text, span } = &path[0];
        if !self.fields.contains(&text.as_str()) {
            let advice = suggestion(text, self.fields);
            let message = format!("no field `{}` is read here; {advice}", shortened(text));
            self.mistakes.push(Mistake::new(*span, message));
        }
        let mut group = Vec::new();
        for (index, name) in path.iter().enumerate().skip(1) {
            let message = format!(
                "no field `{}` is read there, or it lies behind `as`, `from`, an enum or a type parameter",
                shortened(&name.text)
            );
            group.push(requirement(
                Test::Exists(&path[..=index]),
                name.span,
                &message,
            ));
        }
        group.push(requirement(
            Test::IsVisible(path),
            span.to(path[path.len() - 1].span),
            "a check cannot see a value that `as`, `from` or `try_from` builds; use `validate = function`",
        ));
        group
    }

    fn single(&mut self, path: &'t [Name], span: Span) {
        let mut group = self.reaching(path);
        if self.rows.is_empty() && path.len() > 1 {
            let message = "this is inside a list; use `sum(..)` or `all(..)`, or put the check on \
                the element's type";
            group.push(requirement(outside_lists(path), span, message));
        }
        self.requirements.push(group);
    }

    fn length(&mut self, path: &'t [Name], span: Span) {
        let families = &[Family::Text, Family::List, Family::Map];
        let mut tests = vec![Test::Among(TypeOf::Whole(path), families)];
        tests.extend(self.rows.is_empty().then(|| outside_lists(path)));
        let mut group = self.reaching(path);
        group.push(requirement(Test::AllOf(tests), span, NO_LENGTH));
        self.requirements.push(group);
    }

    fn column(&mut self, path: &'t [Name], fallback: Option<&'t Fallback>, span: Span) {
        let can_be_summed = Test::AllOf(vec![
            ListCount::Through(path).is_at_least(1),
            Test::Among(TypeOf::Row(path), &[Family::Number]),
        ]);
        let mut group = self.reaching(path);
        group.push(requirement(can_be_summed, span, NO_SUM));
        self.requirements.push(group);
        if let Some(fallback) = fallback {
            self.nullable(path, &fallback.method);
        }
    }

    fn fallback(&mut self, inner: &'t Term, Fallback { method, value }: &'t Fallback) {
        self.term(inner);
        self.term(value);
        // `previous`, `first` and their kin are null where there is no such row.
        if let Some(path) = inner.path() {
            self.nullable(path, method);
        }
        let message = if method.text == "unwrap_or" {
            "this is not a value of the field's type"
        } else {
            "`unwrap_or_default` needs a number; name the value, as in `unwrap_or(false)`"
        };
        self.require(self.comparable(inner, value, false), value.span, message);
    }

    fn nullable(&mut self, path: &'t [Name], method: &Name) {
        let name = &method.text;
        let message = format!("`{name}` needs an `Option`; this field always has a value");
        self.require(Test::MayBeNull(path), method.span, &message);
    }

    fn comparison(&mut self, left: &'t Term, right: &'t Term, needs_order: bool, span: Span) {
        let message = format!(
            "`{}` and `{}` cannot be compared this way: they are of unlike types, or of one with no order",
            self.text(left.span),
            self.text(right.span)
        );
        self.require(self.comparable(left, right, needs_order), span, &message);
    }

    fn comparable(&self, left: &'t Term, right: &'t Term, needs_order: bool) -> Test<'t> {
        let mut pairs = Vec::new();
        for left in left.branches() {
            for right in right.branches() {
                let mut ways = vec![Test::Compares {
                    left: self.type_of(left),
                    right: self.type_of(right),
                    needs_order,
                }];
                for (literal, other) in [(left, right), (right, left)] {
                    let path = other.field().filter(|_| !needs_order);
                    ways.extend(Self::ways_to_spell(literal, &self.type_of(other), path));
                }
                pairs.push(Test::AnyOf(ways));
            }
        }
        Test::AllOf(pairs)
    }

    /// The ways in which `literal` can stand for a value of another type: as a date or a time, or
    /// as a variant of the enum at `path`.
    fn ways_to_spell(
        literal: &'t Term,
        other: &TypeOf<'t>,
        path: Option<&'t [Name]>,
    ) -> Vec<Test<'t>> {
        if let TermKind::Variant(..) = literal.kind {
            // It has a requirement of its own.
            return Vec::from_iter(path.map(|_| Test::AllOf(Vec::new())));
        }
        let Some(text) = literal.text() else {
            return Vec::new();
        };
        let mut ways = vec![Test::SpellsMoment(text, other.clone())];
        ways.extend(path.map(|path| Test::SpellsVariant(text, path)));
        ways
    }

    fn call(&mut self, function: Function, arguments: &'t [Term]) {
        let name = function.name();
        match (function, arguments) {
            (Function::Min | Function::Max, [first, others @ ..]) => {
                self.term(first);
                for other in others {
                    self.term(other);
                    self.comparison(first, other, true, first.span.to(other.span));
                }
            }
            (Function::Len, [text]) => self.among(text, &[Family::Text], NO_LENGTH),
            (Function::StartsWith, _) => {
                for argument in arguments {
                    let families = &[Family::Text, Family::Enum];
                    self.among(argument, families, "`starts_with` needs two strings");
                }
            }
            _ => {
                for argument in arguments {
                    self.number(argument, &format!("`{name}` needs a number"));
                }
            }
        }
        if let (Function::Round, [_, places]) = (function, arguments)
            && let Some(count) = places.constant().and_then(Constant::to_f64)
            && !(count.fract() == 0.0 && (0.0..=Function::MAX_PLACES.into()).contains(&count))
        {
            let most = Function::MAX_PLACES;
            let message = format!("the decimal places are a whole number from 0 to {most}");
            self.mistakes.push(Mistake::new(places.span, message));
        }
    }

    fn aggregate(&mut self, aggregate: &'t Aggregate, span: Span) {
        let Aggregate { reducer, value, .. } = aggregate;
        let name = reducer.name();
        self.rows.push(own_lists(aggregate));
        match reducer {
            Reducer::Sum => self.number(value, NO_SUM),
            Reducer::Count => self.term(value),
            Reducer::All | Reducer::Any => self.truth(value),
            Reducer::Min | Reducer::Max => {
                let message = format!("`{name}` needs numbers, strings, dates or times");
                self.among(value, ORDERED, &message);
            }
            Reducer::First | Reducer::Last => {
                let message = format!(
                    "`{name}` needs one value of each row, as in `{}`",
                    reducer.usage()
                );
                self.among(value, SCALAR, &message);
            }
        }
        if let Some(filter) = &aggregate.filter {
            self.truth(filter);
        }
        let own = self.rows.pop().unwrap_or_default();

        let of_value = lists_of(value);
        let direct = of_value.own.iter().map(|lists| lists.is_at_least(1));
        let nested = of_value.nested.iter().map(|lists| lists.is_at_least(2));
        let has_rows = Test::AnyOf(direct.chain(nested).collect());
        let no_rows = format!(
            "`{name}` needs a path through a list, as in `{}`",
            reducer.usage()
        );
        let two_lists = format!(
            "`{name}` goes through the rows of one list, and this names two; put the other one in \
            a `sum`, `any` or the like of its own"
        );
        self.requirements.push(vec![
            requirement(has_rows, span, &no_rows),
            requirement(self.one_list(&own), span, &two_lists),
        ]);
    }

    /// The test that of each two paths, one goes through all the lists of the other. A path is exempt
    /// if an aggregate further out goes through its lists.
    fn one_list(&self, paths: &[ListCount<'t>]) -> Test<'t> {
        let mut pairs = Vec::new();
        for (index, &a) in paths.iter().enumerate() {
            for &b in &paths[..index] {
                let mut ways = vec![a.includes(b), b.includes(a)];
                for outer in self.rows.iter().flatten() {
                    ways.extend([outer.includes(a), outer.includes(b)]);
                }
                pairs.push(Test::AnyOf(ways));
            }
        }
        Test::AllOf(pairs)
    }

    fn type_of(&self, term: &'t Term) -> TypeOf<'t> {
        type_of(term, !self.rows.is_empty())
    }

    fn require(&mut self, test: Test<'t>, span: Span, message: &str) {
        self.requirements
            .push(vec![requirement(test, span, message)]);
    }

    fn text(&self, span: Span) -> String {
        shortened(&span.text(self.tokens))
    }
}

fn requirement<'t>(test: Test<'t>, span: Span, message: &str) -> Requirement<'t> {
    Requirement {
        test,
        span,
        message: message.to_owned(),
    }
}

fn outside_lists(path: &[Name]) -> Test<'_> {
    Test::AtLeast(ListCount::Exactly(0), ListCount::Above(path))
}

fn type_of(term: &Term, in_row: bool) -> TypeOf<'_> {
    let family = match &term.kind {
        TermKind::Constant(constant) => match constant.value {
            Value::Bool(_) => Family::Bool,
            Value::Number(_) => Family::Number,
            Value::Text(_) => Family::Text,
            Value::List(_) | Value::Rust => return TypeOf::Rust(constant),
        },
        TermKind::Variant(_, Some(path)) => return TypeOf::Row(path),
        TermKind::Variant(_, None) => Family::Unknown,
        TermKind::Field(path) if in_row => return TypeOf::Row(path),
        TermKind::Field(path) => return TypeOf::Field(path),
        TermKind::Fallback(inner, _) | TermKind::Previous(inner) => return type_of(inner, in_row),
        TermKind::Arithmetic(left, operator, right) => {
            let [left, right] = [left, right].map(|side| Box::new(type_of(side, in_row)));
            return TypeOf::Combined(left, *operator, right);
        }
        // A string may stand for a date or a variant, so the other branch knows better.
        TermKind::If(_, then, otherwise) => {
            let telling = if then.text().is_some() {
                otherwise
            } else {
                then
            };
            return type_of(telling, in_row);
        }
        TermKind::Call(Function::Min | Function::Max, arguments) => {
            let telling = arguments.iter().find(|argument| argument.text().is_none());
            return type_of(telling.unwrap_or(&arguments[0]), in_row);
        }
        TermKind::Call(Function::Today, _) => Family::Date,
        TermKind::Aggregate(aggregate) => match aggregate.reducer {
            Reducer::Sum | Reducer::Count => Family::Number,
            Reducer::All | Reducer::Any => Family::Bool,
            _ => return type_of(&aggregate.value, true),
        },
        TermKind::Len(_)
        | TermKind::ColumnSum(..)
        | TermKind::Negative(_)
        | TermKind::Call(Function::Round | Function::Abs | Function::Len, _) => Family::Number,
        TermKind::Present(_)
        | TermKind::Comparison(..)
        | TermKind::Not(_)
        | TermKind::And(..)
        | TermKind::Or(..)
        | TermKind::Call(Function::StartsWith, _) => Family::Bool,
    };
    TypeOf::Known(family)
}

/// The lists that the paths of a term go through.
#[derive(Default)]
struct PathLists<'t> {
    /// Of the paths that stand in no aggregate inside the term.
    own: Vec<ListCount<'t>>,
    nested: Vec<ListCount<'t>>,
}

fn lists_of(term: &Term) -> PathLists<'_> {
    let mut lists = PathLists::default();
    match &term.kind {
        TermKind::Field(path) => lists.own.push(ListCount::Through(path)),
        // These take a list as a whole.
        TermKind::Len(path) | TermKind::Present(path) => lists.own.push(ListCount::Above(path)),
        TermKind::Aggregate(aggregate) => {
            let inner = lists_of(&aggregate.value);
            lists.nested = [inner.own, inner.nested].concat();
        }
        _ => {
            for inner in term.children().into_iter().map(lists_of) {
                lists.own.extend(inner.own);
                lists.nested.extend(inner.nested);
            }
        }
    }
    lists
}

fn own_lists(aggregate: &Aggregate) -> Vec<ListCount<'_>> {
    let terms = std::iter::once(&aggregate.value).chain(&aggregate.filter);
    terms.flat_map(|term| lists_of(term).own).collect()
}
