//! The tests that every [`Store`] here passes, for a store of your own. They cannot see whether a
//! write is durable.
//!
//! ```
//! use repair_core::dead_letter::{Error, Store, conformance};
//!
//! async fn test(empty_store: &dyn Store) -> Result<(), Error> {
//!     conformance::check(empty_store).await?;
//!     conformance::check_repeats(empty_store).await
//! }
//! ```

use std::fmt::Display;

use futures_util::future::try_join_all;

use super::{Error, ErrorKind, Filter, Letter, Pass, Store};
use crate::message::Part;
use crate::repair::Status;

const SAMPLE: &str = r#"{"version":1,"event_id":"","timestamp":"2026-01-01T00:00:00.000Z",
    "status":"source_conflict","attempts":0,"last_error":"a test","raw_prompt":"a test",
    "history":[],"issues":[],"document":{"id":"test","parts":[{"text":"a test"}]},
    "schema":{"name":"Sample","fingerprint":"0"},"model":null,"answers":[],"record":null,
    "usage":{"input_tokens":0,"output_tokens":0,
        "cache_read_tokens":0,"cache_write_tokens":0,"reasoning_tokens":0}}"#;

const AWKWARD: &str = "nul \0 quote ' \" \\u0000 lines \r\n\u{2028} 😀 \u{fffe}\u{ffff} $1; --";

/// More than any rule writes, so that a pass which never ends fails and does not hang.
const MAX_STEPS: usize = 200;

/// Tests a store that holds no unsettled letter, and leaves it so. The error names the first rule
/// that it broke. A store that does hold letters is refused, and none of them is settled.
///
/// - Letters come back exactly, with NUL, quotes, a PDF and 100 kB of text in them.
/// - Only settling removes a letter, and settling with none held is [`Invalid`](ErrorKind::Invalid).
/// - Filters choose letters.
/// - Concurrent writes all arrive.
pub async fn check(store: &dyn Store) -> Result<(), Error> {
    let test = Suite::start(store).await?;
    rule("letters come back exactly", test.exactness()).await?;
    rule("only settling removes a letter", test.settling()).await?;
    rule("filters choose letters", test.filters()).await?;
    rule("concurrent writes all arrive", test.concurrency()).await
}

/// Tests that an id has one letter, as a run needs that may be killed and started again. Like
/// [`check`], it takes a store with no unsettled letter, and leaves it so.
///
/// - Of the letters of one id, the first is given, and only once.
/// - A letter with the status [`Error`](Status::Error) is replaced by a later one.
/// - [`Store::settle`] settles just the letters that it names, and no letter that is yet to come.
/// - A settled letter does not come back when it is written again.
pub async fn check_repeats(store: &dyn Store) -> Result<(), Error> {
    let test = Suite::start(store).await?;
    rule("the first letter of an id stands", test.repeating()).await?;
    rule("a later letter replaces an error", test.replacing()).await?;
    rule("letters can be settled by id", test.settling_by_id()).await?;
    rule(
        "a settled letter does not come back",
        test.staying_settled(),
    )
    .await
}

/// Tests that what is not a letter is reported, kept, and holds up no letter.
///
/// `plant` puts a JSON text into the store, as another program would. The store must be empty, and
/// is left with two such texts.
pub async fn check_unreadable(store: &dyn Store, plant: impl AsyncFn(&str)) -> Result<(), Error> {
    let test = Suite::start(store).await?;
    plant(r#"{"hello":"world"}"#).await;
    plant(r#"{"version":4000000000,"shape":"unknown"}"#).await;
    rule("what is unreadable is reported and kept", test.unreadable()).await
}

async fn rule(name: &str, test: impl Future<Output = Result<(), Error>>) -> Result<(), Error> {
    let broken = |error: Error| error.at(format_args!("the store breaks the rule that {name}"));
    test.await.map_err(broken)
}

fn require(holds: bool, fault: impl Display) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Invalid, fault))
    }
}

/// Another letter of the same id, so many seconds after the sample.
fn later(letter: &Letter, status: Status, seconds: u8) -> Letter {
    Letter {
        status,
        timestamp: format!("2026-01-01T00:00:{seconds:02}.000Z"),
        ..letter.clone()
    }
}

struct Suite<'a> {
    store: &'a dyn Store,
    /// The prefix of each id, since a store may remember the ids that an earlier run settled.
    run: i128,
}

/// All that one pass gave.
#[derive(Default)]
struct PassResult {
    letters: Vec<Letter>,
    unreadable: Vec<ErrorKind>,
}

impl<'a> Suite<'a> {
    async fn start(store: &'a dyn Store) -> Result<Self, Error> {
        let mut pass = store.pending(Filter::all()).await?;
        let first = pass.next().await;
        pass.close().await?;
        require(first?.is_none(), "the test needs a store with no letters")?;
        let run = jiff::Timestamp::now().as_nanosecond();
        Ok(Self { store, run })
    }

    async fn exactness(&self) -> Result<(), Error> {
        let mut sent = self.letter("awkward")?;
        sent.edit_text(|text| format!("{text} {AWKWARD}"));
        sent.schema.name = AWKWARD.into();
        let pdf = Part::pdf((0..=255).collect::<Vec<_>>());
        sent.document
            .parts
            .extend([pdf, "x".repeat(100_000).into()]);
        self.store.write(&sent).await?;
        self.settle(Filter::all().schema(AWKWARD), &[sent]).await
    }

    async fn settling(&self) -> Result<(), Error> {
        let all = [self.letter("a")?, self.letter("b")?, self.letter("c")?];
        for letter in &all {
            self.store.write(letter).await?;
        }
        let mut pass = self.store.pending(Filter::all()).await?;
        let refusal = pass.settle().await.map_err(|error| error.kind());
        let fault = "settling with no letter held must fail as Invalid";
        require(refusal == Err(ErrorKind::Invalid), fault)?;
        require(pass.next().await?.is_some(), "a pass gave no letter")?;
        pass.close().await?;

        let [a, b, c] = all.clone();
        self.walk(Filter::all(), &[b])
            .await?
            .require_letters(&all)?;
        let left = [a, c];
        PassResult::of(self.store.browse(Filter::all()).await?, &[])
            .await?
            .require_letters(&left)?;
        self.settle(Filter::all(), &left).await?;
        self.walk(Filter::all(), &[]).await?.require_letters(&[])
    }

    async fn filters(&self) -> Result<(), Error> {
        let own = self.letter("own")?;
        let mut other = self.letter("other")?;
        other.schema.name = "Other".into();
        self.store.write(&other).await?;
        self.store.write(&own).await?;
        let by_id = Filter::all().event_id(&own.event_id);
        self.walk(by_id.clone().schema("Other"), &[])
            .await?
            .require_letters(&[])?;
        self.settle(by_id, &[own]).await?;
        self.settle(Filter::all().schema("Other"), &[other]).await
    }

    async fn concurrency(&self) -> Result<(), Error> {
        let letters = (10..50).map(|number| self.letter(number));
        let letters = letters.collect::<Result<Vec<_>, _>>()?;
        try_join_all(letters.iter().map(|letter| self.store.write(letter))).await?;
        self.settle(Filter::all(), &letters).await
    }

    async fn repeating(&self) -> Result<(), Error> {
        let first = self.letter("twice")?;
        let [second, error] = [Status::Stalled, Status::Error].map(|it| later(&first, it, 1));
        self.write_all([&first, &first, &second, &error]).await?;
        let standing = [first];
        PassResult::of(self.store.browse(Filter::all()).await?, &[])
            .await?
            .require_letters(&standing)?;
        self.settle(Filter::all(), &standing).await
    }

    async fn replacing(&self) -> Result<(), Error> {
        let error = later(&self.letter("failed")?, Status::Error, 1);
        let outcome = later(&error, Status::Stalled, 2);
        self.write_all([&error, &outcome, &error]).await?;
        self.settle(Filter::all(), &[outcome]).await
    }

    async fn settling_by_id(&self) -> Result<(), Error> {
        let [named, spared, unknown] = [self.letter("x")?, self.letter("y")?, self.letter("z")?];
        self.write_all([&named, &spared]).await?;
        let ids = [named.event_id, unknown.event_id.clone()];
        self.store.settle(&ids).await?;
        self.store.write(&unknown).await?;
        self.settle(Filter::all(), &[spared, unknown]).await
    }

    async fn staying_settled(&self) -> Result<(), Error> {
        let error = later(&self.letter("settled-error")?, Status::Error, 1);
        let settled = [self.letter("settled")?, error];
        self.write_all(&settled).await?;
        self.settle(Filter::all(), &settled).await?;
        for letter in &settled {
            self.write_all([letter, &later(letter, Status::Stalled, 2)])
                .await?;
        }
        self.walk(Filter::all(), &[]).await?.require_letters(&[])
    }

    async fn write_all(&self, letters: impl IntoIterator<Item = &Letter>) -> Result<(), Error> {
        for letter in letters {
            self.store.write(letter).await?;
        }
        Ok(())
    }

    async fn unreadable(&self) -> Result<(), Error> {
        let sound = [self.letter("sound")?];
        self.store.write(&sound[0]).await?;
        for to_settle in [&[], &sound[..]] {
            let mut walk = self.walk(Filter::all(), to_settle).await?;
            let kinds = std::mem::take(&mut walk.unreadable);
            let has_both =
                kinds.contains(&ErrorKind::Damaged) && kinds.contains(&ErrorKind::NewerVersion);
            let fault = format!("a pass reported {kinds:?}, and not Damaged and NewerVersion");
            require(has_both && kinds.len() == 2, fault)?;
            walk.require_letters(&sound)?;
        }
        Ok(())
    }

    fn letter(&self, name: impl Display) -> Result<Letter, Error> {
        let mut letter = Letter::from_json(SAMPLE)?;
        letter.event_id = format!("{:x}-{name}", self.run);
        Ok(letter)
    }

    /// Requires that a pass gives just these letters, and settles them.
    async fn settle(&self, filter: Filter, letters: &[Letter]) -> Result<(), Error> {
        self.walk(filter, letters).await?.require_letters(letters)
    }

    async fn walk(&self, filter: Filter, to_settle: &[Letter]) -> Result<PassResult, Error> {
        PassResult::of(self.store.pending(filter).await?, to_settle).await
    }
}

impl PassResult {
    async fn of(mut pass: Box<dyn Pass>, to_settle: &[Letter]) -> Result<Self, Error> {
        let mut walk = Self::default();
        for _ in 0..MAX_STEPS {
            match pass.next().await {
                Ok(None) => return Ok(walk),
                Ok(Some(letter)) => {
                    if to_settle.contains(&letter) {
                        pass.settle().await?;
                    }
                    walk.letters.push(letter);
                }
                Err(error) if error.is_unreadable_letter() => walk.unreadable.push(error.kind()),
                Err(error) => return Err(error),
            }
        }
        Err(Error::new(ErrorKind::Invalid, "a pass does not end"))
    }

    /// `expected` is sorted by id. A store may give letters in any order.
    fn require_letters(mut self, expected: &[Letter]) -> Result<(), Error> {
        require(self.unreadable.is_empty(), "a letter came back unreadable")?;
        self.letters.sort_by(|a, b| a.event_id.cmp(&b.event_id));
        let [given, due] = [&self.letters[..], expected]
            .map(|letters| letters.iter().map(|it| &it.event_id).collect::<Vec<_>>());
        require(
            given == due,
            format_args!("a pass gave {given:?}, and not {due:?}"),
        )?;
        require(self.letters == expected, "a letter came back changed")
    }
}
