//! A type beside its schema, stored and loaded again. The other modules feed it their values.

use repair_core::{Extractable, Issues, Mend, Parsed, ReadOptions, Schema};

pub struct Twin {
    loaded: Schema,
    read_typed: fn(&str, &ReadOptions) -> Result<Vec<Mend>, Issues>,
}

impl Twin {
    #[track_caller]
    pub fn of<T: Extractable>() -> Self {
        Self {
            loaded: stored_and_loaded(&Schema::of::<T>()),
            read_typed: |reply, options| Ok(T::from_reply_with(reply, options)?.mends),
        }
    }

    /// Both give the same issues and mends, and the value that the schema gives reads as itself.
    #[track_caller]
    pub fn agrees(&self, reply: &str) {
        if !self.loaded.left_behind().is_empty() {
            return;
        }
        for options in [ReadOptions::new(), ReadOptions::new().strict()] {
            let typed = (self.read_typed)(reply, &options);
            let loaded = self.loaded.read(reply, &options);
            assert_eq!(
                loaded.as_ref().map(|it| &it.mends),
                typed.as_ref(),
                "{reply}"
            );
            if let Ok(Parsed { value, .. }) = loaded {
                let again = self.loaded.read(&value.to_string(), &ReadOptions::new());
                assert_eq!(again.map(|it| it.value), Ok(value), "{reply}");
            }
        }
    }
}

#[track_caller]
fn stored_and_loaded(own: &Schema) -> Schema {
    // Through a `Value`, which sorts the keys as a database may.
    let loaded: Schema = serde_json::from_value(serde_json::to_value(own).unwrap()).unwrap();
    assert_eq!(loaded.fingerprint(), own.fingerprint());
    assert_eq!(loaded.prompt(), own.prompt());
    assert_eq!(loaded.json_schema(), own.json_schema());
    loaded
}
