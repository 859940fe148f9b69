use std::cmp::Ordering;

use fastrand::Rng;
use repair_core::{ReadOptions, Schema};
use rust_decimal::Decimal;

use super::{Account, Row, round, schemas};

const EXPRESSIONS: usize = 200;
const RECORDS: usize = 6;

/// An expression as it is written, and the plain way to work it out. `None` is a missing value.
struct Expression<T> {
    text: String,
    evaluate: Box<Evaluate<T>>,
}

/// Takes the index of the current row, which is 0 outside an aggregate.
type Evaluate<T> = dyn Fn(&Account, usize) -> Option<T>;

type Getter = fn(&Row) -> Decimal;

fn expression<T>(
    text: impl Into<String>,
    evaluate: impl Fn(&Account, usize) -> Option<T> + 'static,
) -> Expression<T> {
    Expression {
        text: text.into(),
        evaluate: Box::new(evaluate),
    }
}

impl<T: 'static> Expression<T> {
    fn map(self, text: impl Fn(&str) -> String, apply: impl Fn(T) -> T + 'static) -> Self {
        expression(text(&self.text), move |account, row| {
            (self.evaluate)(account, row).map(&apply)
        })
    }

    /// Written with no parentheses, so that the parser must know which operator binds tighter.
    fn join<U>(
        self,
        operator: &str,
        right: Self,
        apply: impl Fn(T, T) -> U + 'static,
    ) -> Expression<U> {
        let text = format!("{} {operator} {}", self.text, right.text);
        expression(text, move |account, row| {
            Some(apply(
                (self.evaluate)(account, row)?,
                (right.evaluate)(account, row)?,
            ))
        })
    }
}

struct Generator {
    rng: Rng,
    is_in_row: bool,
}

impl Generator {
    fn condition(&mut self, depth: usize) -> Expression<bool> {
        let Some(depth) = depth.checked_sub(1) else {
            return self.comparison(0);
        };
        match self.rng.u8(..6) {
            0 => self.condition(depth).map(|it| format!("!({it})"), |it| !it),
            1 => {
                let decisive = self.rng.bool();
                let [left, right] = [(); 2].map(|()| self.condition(depth));
                let operator = if decisive { "||" } else { "&&" };
                let text = format!("({} {operator} {})", left.text, right.text);
                expression(text, move |account, row| {
                    quantify(
                        [&left, &right].map(|it| (it.evaluate)(account, row)),
                        decisive,
                    )
                })
            }
            2 if !self.is_in_row => {
                let decisive = self.rng.bool();
                let each = self.in_row(|it| it.comparison(depth));
                let text = format!("{}({})", if decisive { "any" } else { "all" }, each.text);
                expression(text, move |account, _| {
                    let rows = 0..account.rows.len();
                    quantify(rows.map(|row| (each.evaluate)(account, row)), decisive)
                })
            }
            _ => self.comparison(depth),
        }
    }

    /// It begins with a field, since a check and an aggregate must name one.
    fn comparison(&mut self, depth: usize) -> Expression<bool> {
        type Accepts = fn(Ordering) -> bool;
        let operators: [(_, Accepts); 6] = [
            ("==", Ordering::is_eq),
            ("!=", Ordering::is_ne),
            ("<", Ordering::is_lt),
            ("<=", Ordering::is_le),
            (">", Ordering::is_gt),
            (">=", Ordering::is_ge),
        ];
        let (operator, accepts) = self.rng.choice(operators).unwrap();
        let field = self.field();
        field.join(operator, self.sum(depth), move |a, b| accepts(a.cmp(&b)))
    }

    fn sum(&mut self, depth: usize) -> Expression<Decimal> {
        let mut sum = self.product(depth);
        for _ in 0..self.rng.u8(..3) {
            let term = self.product(0);
            sum = if self.rng.bool() {
                sum.join("+", term, |a, b| a + b)
            } else {
                sum.join("-", term, |a, b| a - b)
            };
        }
        sum
    }

    fn product(&mut self, depth: usize) -> Expression<Decimal> {
        let first = self.operand(depth);
        match self.rng.u8(..6) {
            0 => first.join("*", self.field(), |a, b| a * b),
            1 => first.map(|it| format!("{it} / 2"), |it| it / Decimal::TWO),
            _ => first,
        }
    }

    fn operand(&mut self, depth: usize) -> Expression<Decimal> {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf();
        };
        match self.rng.u8(..7) {
            0 => self.sum(depth).map(|it| format!("-({it})"), |it| -it),
            1 => self
                .sum(depth)
                .map(|it| format!("abs({it})"), |it| it.abs()),
            2 | 3 => {
                let places = self.rng.u32(..3);
                self.sum(depth).map(
                    |it| format!("round({it}, {places})"),
                    move |it| round(it, places),
                )
            }
            4 => {
                let condition = self.comparison(0);
                let [then, otherwise] = [(); 2].map(|()| self.product(depth));
                let text = format!(
                    "(if {} {{ {} }} else {{ {} }})",
                    condition.text, then.text, otherwise.text
                );
                expression(text, move |account, row| {
                    match (condition.evaluate)(account, row) {
                        Some(true) => (then.evaluate)(account, row),
                        _ => (otherwise.evaluate)(account, row),
                    }
                })
            }
            _ if self.is_in_row => self.leaf(),
            _ => self.aggregate(depth),
        }
    }

    fn aggregate(&mut self, depth: usize) -> Expression<Decimal> {
        type Reduce = fn(Vec<Decimal>) -> Option<Decimal>;
        let reducers: [(_, Reduce); 3] = [
            ("sum", |terms| Some(terms.into_iter().sum())),
            ("min", |terms| terms.into_iter().min()),
            ("max", |terms| terms.into_iter().max()),
        ];
        let (name, reduce) = self.rng.choice(reducers).unwrap();
        let term = self.in_row(|it| it.field().join("+", it.product(depth), |a, b| a + b));
        let filter = self.in_row(|it| it.comparison(0));
        let text = format!("{name}({}, when = {})", term.text, filter.text);
        expression(text, move |account, _| {
            let rows = 0..account.rows.len();
            let kept = rows.filter(|&row| (filter.evaluate)(account, row) == Some(true));
            reduce(
                kept.map(|row| (term.evaluate)(account, row))
                    .collect::<Option<_>>()?,
            )
        })
    }

    fn leaf(&mut self) -> Expression<Decimal> {
        match self.rng.u8(..8) {
            0 => expression("0.1", |_, _| Some(Decimal::new(1, 1))),
            1 => expression("fee", |account, _| account.fee),
            2 => expression("fee.unwrap_or(1)", |account, _| {
                account.fee.or(Some(Decimal::ONE))
            }),
            3 => expression("opening", |account, _| Some(account.opening)),
            4 if self.is_in_row => expression(
                "previous(rows.balance).unwrap_or(opening)",
                |account, row| {
                    Some(
                        row.checked_sub(1)
                            .map_or(account.opening, |row| account.rows[row].balance),
                    )
                },
            ),
            4 => expression("last(rows.balance)", |account, _| {
                Some(account.rows.last()?.balance)
            }),
            _ => self.field(),
        }
    }

    fn field(&mut self) -> Expression<Decimal> {
        if !self.is_in_row {
            return expression("total", |account, _| Some(account.total));
        }
        let fields: [(_, Getter); 3] = [
            ("rows.qty", |row| row.qty),
            ("rows.price", |row| row.price),
            ("rows.balance", |row| row.balance),
        ];
        let (name, get) = self.rng.choice(fields).unwrap();
        expression(name, move |account, row| Some(get(&account.rows[row])))
    }

    fn in_row<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        self.is_in_row = true;
        let generated = generate(self);
        self.is_in_row = false;
        generated
    }
}

/// `any` if `decisive` is true, and `all` if not. One decisive truth outweighs a missing one.
fn quantify(truths: impl IntoIterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let truths: Vec<_> = truths.into_iter().collect();
    if truths.contains(&Some(decisive)) {
        return Some(decisive);
    }
    (!truths.contains(&None)).then_some(!decisive)
}

#[test]
fn random_expressions_agree_with_a_plain_evaluator() {
    let mut generator = Generator {
        rng: Rng::with_seed(22),
        is_in_row: false,
    };
    let mut broken = 0;
    for _ in 0..EXPRESSIONS {
        let Expression { text, evaluate } = generator.condition(3);
        let [floats, decimals] = schemas(&[format!("check({text})")]);
        let stored: Schema = serde_json::to_string(&floats).unwrap().parse().unwrap();
        for _ in 0..RECORDS {
            let account = Account::random(&mut generator.rng);
            let reply = account.reply();
            let is_broken = evaluate(&account, 0) == Some(false);
            broken += usize::from(is_broken);
            for schema in [&floats, &decimals, &stored] {
                let read = schema.read(&reply, &ReadOptions::new());
                assert_eq!(read.is_err(), is_broken, "{text} on {reply}: {read:?}");
            }
        }
    }
    let all = EXPRESSIONS * RECORDS;
    assert!(
        (all / 5..all * 4 / 5).contains(&broken),
        "{broken} of {all}"
    );
}
