//! A type beside its schema, stored and loaded again. The other modules feed it their values.

use std::fmt::Debug;
use std::marker::PhantomData;

use repair_core::{Extractable, Parsed, ReadOptions, Schema};

pub struct Twin<T>(Schema, PhantomData<T>);

impl<T: Extractable + Debug> Twin<T> {
    #[track_caller]
    pub fn new() -> Self {
        let own = Schema::of::<T>();
        // Through a `Value`, which sorts the keys as a database may.
        let loaded: Schema = serde_json::from_value(serde_json::to_value(&own).unwrap()).unwrap();
        assert_eq!(loaded.fingerprint(), own.fingerprint());
        assert_eq!(loaded.prompt(), own.prompt());
        assert_eq!(loaded.json_schema(), own.json_schema());
        Self(loaded, PhantomData)
    }

    /// Both give the same issues and mends, and the value that the schema gives reads as itself.
    #[track_caller]
    pub fn agrees(&self, reply: &str) {
        if !self.0.left_behind().is_empty() {
            return;
        }
        for options in [ReadOptions::new(), ReadOptions::new().strict()] {
            let (typed, loaded) = (
                T::from_reply_with(reply, &options),
                self.0.read(reply, &options),
            );
            assert_eq!(
                loaded.as_ref().map(mends),
                typed.as_ref().map(mends),
                "{reply}"
            );
            if let Ok(Parsed { value, .. }) = loaded {
                let again = self.0.read(&value.to_string(), &ReadOptions::new());
                assert_eq!(again.map(|it| it.value), Ok(value), "{reply}");
            }
        }
    }
}

fn mends<T>(parsed: &Parsed<T>) -> &[repair_core::Mend] {
    &parsed.mends
}
