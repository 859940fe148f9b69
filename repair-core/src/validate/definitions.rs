//! Gathers the declaration of a type and of every type it reaches.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;

use crate::schema::declaration::{Body, Declaration, Record, Type};
use crate::schema::{Form, Schema};

pub struct Definitions {
    types: Vec<Type>,
    known: BTreeMap<TypeId, Form>,
    /// Whether to call the functions that give defaults, which only a reading at run time needs.
    pub(super) takes_defaults: bool,
}

impl Definitions {
    pub(super) fn gather(type_path: &str, describe: fn(&mut Self) -> Form) -> Schema {
        let declare = move |takes_defaults| {
            let mut definitions = Self {
                types: Vec::new(),
                known: BTreeMap::new(),
                takes_defaults,
            };
            let root = describe(&mut definitions);
            let types = definitions.types;
            Declaration { root, types }
        };
        let name = without_modules(type_path);
        Schema::new(name, type_path.to_owned(), &declare(false), move || {
            declare(true)
        })
    }

    /// Describes a derived type once, and refers to that description.
    pub fn define<T: 'static>(&mut self, describe: fn(&mut Self) -> Body) -> Form {
        self.define_by_id(TypeId::of::<T>(), type_name::<T>(), describe)
    }

    fn define_by_id(
        &mut self,
        id: TypeId,
        full_name: &str,
        describe: fn(&mut Self) -> Body,
    ) -> Form {
        if let Some(form) = self.known.get(&id) {
            return form.clone();
        }
        // The entry comes first, so that a recursive type finds itself.
        let index = self.types.len();
        self.known.insert(id, Form::Named(index));
        self.types.push(Type {
            name: without_modules(full_name),
            body: Body::Struct(Record::default()),
        });
        self.types[index].body = describe(self);
        Form::Named(index)
    }

    /// Takes a schema in as the description of `T`, which serde builds from what that admits.
    #[cfg(feature = "schemars")]
    pub(crate) fn adopt<T: 'static>(&mut self, schema: &Schema) -> Form {
        let adopted = || schema.declaration().clone().move_into(&mut self.types);
        let form = self.known.entry(TypeId::of::<T>()).or_insert_with(adopted);
        let name = without_modules(type_name::<T>());
        form.clone()
            .running(&format!("the `Deserialize` of {name}"))
    }
}

/// `alloc::vec::Vec<shop::Item>` becomes `Vec<Item>`.
pub(super) fn without_modules(full_name: &str) -> String {
    let pieces = full_name.split_inclusive(['<', '(', '[', ' ']);
    pieces
        .filter_map(|piece| piece.rsplit("::").next())
        .collect()
}
