use super::prelude::*;
use super::{Range, Rule};
use crate::json::Members;
use crate::schema::Shape;

/// `each(..)`: rules for each element of a list, or each value of a map. They are tested there.
#[derive(Clone, Debug)]
pub struct Each(pub Shared<[Rule]>);

impl Constraint for Each {
    const NEEDS: Fits = Fits::only(&[Family::List, Family::Map], "a list or a map");

    #[inline]
    fn test(&self, _: Subject<'_>) -> Ruling {
        Ruling::Kept
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        String::new()
    }

    fn note(&self, context: RuleContext<'_>) -> Option<String> {
        let context = self.inside(context)?;
        let rules = Range::ALL.joined(context.rules);
        let notes: Vec<_> = rules.iter().filter_map(|rule| rule.note(context)).collect();
        (!notes.is_empty()).then(|| format!("each: {}", notes.join(", ")))
    }

    /// The elements of a named list are out of reach, so their rules stand beside the `$ref`.
    /// Any other list writes them with its elements.
    fn add_keywords(&self, json: &mut Ordered, context: RuleContext<'_>) {
        let (Shape::Ref(_), Some(inside)) = (context.shape, self.inside(context)) else {
            return;
        };
        let keyword = match context.target() {
            Shape::Map { .. } => "additionalProperties",
            _ => "items",
        };
        let mut element = Ordered::Object(Members::default());
        inside.add_keywords(&mut element);
        if self.0.iter().any(|rule| !matches!(rule, Rule::Soft(_))) {
            require(json, keyword, element);
        }
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.word("each");
        digest.rules(&self.0);
    }
}

impl Each {
    fn inside<'a>(&'a self, context: RuleContext<'a>) -> Option<RuleContext<'a>> {
        Some(RuleContext {
            shape: context.element()?,
            rules: &self.0,
            ..context
        })
    }
}

impl Rule {
    /// What `rules` ask of each element.
    pub(crate) fn of_elements(rules: &[Self]) -> Vec<Self> {
        let mut inner = Vec::new();
        for rule in rules {
            if let Self::Each(Each(rules)) = rule {
                inner.extend_from_slice(rules);
            }
        }
        inner
    }
}
