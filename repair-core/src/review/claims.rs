//! Who has which letter open. A claim keeps reviewers apart, and forbids nothing.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Error, Query, Review};

const VERSION: u32 = 1;
const MAX_NAME_BYTES: usize = 1024;

/// One window in which a person reviews, such as a browser's tab. It has one letter open at a time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claimant {
    /// The person's name, which may be empty.
    pub who: String,
    /// Tells the window from all others.
    pub tab: String,
}

/// The claims that have not lapsed, from [`Review::claims`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LetterClaims(Vec<LetterClaim>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct LetterClaim {
    event_id: String,
    #[serde(flatten)]
    claimant: Claimant,
    /// In milliseconds since 1970.
    until: i64,
}

/// This serde form is stored. What cannot be read counts as no claims, since they lapse anyway.
#[derive(Serialize, Deserialize)]
struct StoredClaims {
    version: u32,
    claims: Vec<LetterClaim>,
}

impl Claimant {
    /// The window `tab` of the person `who`.
    pub fn new(who: impl AsRef<str>, tab: impl Into<String>) -> Self {
        Self {
            who: who.as_ref().trim().to_owned(),
            tab: tab.into(),
        }
    }

    /// Whether both are one window, or windows of one named person.
    pub fn is_same_person(&self, other: &Self) -> bool {
        self.tab == other.tab || (!self.who.is_empty() && self.who == other.who)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.tab.is_empty() || self.who.len().max(self.tab.len()) > MAX_NAME_BYTES {
            let rule =
                format!("a window needs a name, and names have {MAX_NAME_BYTES} bytes at most");
            return Err(Error::Request(rule));
        }
        Ok(())
    }
}

impl LetterClaims {
    /// Who has this letter open.
    pub fn on(&self, event_id: &str) -> Option<&Claimant> {
        let claim = self.0.iter().find(|claim| claim.event_id == event_id);
        claim.map(|claim| &claim.claimant)
    }

    /// The letters that other windows have open, by their ids.
    pub(super) fn of_others(&self, tab: &str) -> HashMap<&str, &Claimant> {
        let others = self.0.iter().filter(|claim| claim.claimant.tab != tab);
        others.map(|it| (&*it.event_id, &it.claimant)).collect()
    }

    fn parse(stored: &str, now: Timestamp) -> Self {
        let stored = serde_json::from_str::<StoredClaims>(stored);
        let mut claims = stored.map(|it| it.claims).unwrap_or_default();
        claims.retain(|claim| claim.until > now.as_millisecond());
        Self(claims)
    }

    fn release(&mut self, tab: &str) {
        self.0.retain(|claim| claim.claimant.tab != tab);
    }

    fn add(&mut self, event_id: &str, claimant: &Claimant, until: i64) {
        self.0.push(LetterClaim {
            event_id: event_id.to_owned(),
            claimant: claimant.clone(),
            until,
        });
    }
}

impl<T> Review<T> {
    /// How long a claim lasts unless it is [renewed](Self::claim). The default is 5 minutes.
    #[must_use]
    pub fn claim_for(mut self, term: Duration) -> Self {
        self.claim_term = term;
        self
    }

    /// The time that [`claim_for`](Self::claim_for) set.
    pub fn claim_term(&self) -> Duration {
        self.claim_term
    }

    /// Who has which letter open.
    pub async fn claims(&self) -> Result<LetterClaims, Error> {
        let (stored, now) = self.untyped.backend.claims().await?;
        Ok(LetterClaims::parse(&stored, now))
    }

    /// Claims the first letter of `query` that no other window has open, and gives its id.
    ///
    /// The search starts [after](Query::after) a letter, and goes on from the queue's start. Unless
    /// the query has a filter, it takes no longer in a long queue than in a short one.
    pub async fn claim_next(
        &self,
        query: &Query,
        claimant: &Claimant,
    ) -> Result<Option<String>, Error> {
        claimant.check()?;
        let index = self.untyped.synced_index().await?;
        let chosen = self.update_claims(|claims, until| {
            claims.release(&claimant.tab);
            let taken = claims.of_others(&claimant.tab);
            let next = query.next(&index.contents(), |id| !taken.contains_key(id))?;
            claims.add(&next, claimant, until);
            Some(next)
        });
        chosen.await
    }

    /// Claims a letter or renews the claim, unless another person has it open. Gives who has it now.
    pub async fn claim(&self, event_id: &str, claimant: &Claimant) -> Result<Claimant, Error> {
        claimant.check()?;
        let holder = self.update_claims(|claims, until| {
            claims.release(&claimant.tab);
            match claims.on(event_id) {
                Some(holder) if !holder.is_same_person(claimant) => holder.clone(),
                _ => {
                    claims.add(event_id, claimant, until);
                    claimant.clone()
                }
            }
        });
        holder.await
    }

    /// Claims a letter, whoever has it open.
    pub async fn take_over(&self, event_id: &str, claimant: &Claimant) -> Result<(), Error> {
        claimant.check()?;
        let taken = self.update_claims(|claims, until| {
            claims.release(&claimant.tab);
            claims.0.retain(|claim| claim.event_id != event_id);
            claims.add(event_id, claimant, until);
        });
        taken.await
    }

    /// Gives up the claim of this window.
    pub async fn release(&self, claimant: &Claimant) -> Result<(), Error> {
        self.update_claims(|claims, _| claims.release(&claimant.tab))
            .await
    }

    /// `change` is told when a new claim would lapse. If another process wrote first, it runs again.
    async fn update_claims<R>(
        &self,
        change: impl Fn(&mut LetterClaims, i64) -> R,
    ) -> Result<R, Error> {
        let backend = &self.untyped.backend;
        let term = i64::try_from(self.claim_term.as_millis()).unwrap_or(i64::MAX);
        loop {
            let (old, now) = backend.claims().await?;
            let mut claims = LetterClaims::parse(&old, now);
            let result = change(&mut claims, now.as_millisecond().saturating_add(term));
            let new = serde_json::json!(StoredClaims {
                version: VERSION,
                claims: claims.0,
            });
            if backend.swap_claims(old, new.to_string()).await? {
                return Ok(result);
            }
        }
    }
}
