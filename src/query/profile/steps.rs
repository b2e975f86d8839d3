//! The steps by which a user reshapes a profile. They are plain values, so a link can hold them.

use std::rc::Rc;

use crate::base::text::Needle;
use crate::profile::analysis::{Reshaped, Transform};
use crate::profile::{Key, Profile};
use crate::query::prelude::*;

/// Each step walks the whole tree. Nobody takes so many by hand.
const MAX_STEPS: usize = 64;

#[derive(Clone, Debug, PartialEq, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum ProfileStep {
    /// Keeps the samples with a match, from that function down.
    Focus(FunctionMatch),
    /// Keeps the samples with a match, with their whole stacks.
    Only(FunctionMatch),
    /// Drops the samples with a match.
    Drop(FunctionMatch),
    /// Takes the matches out of the stacks; their own weight goes to their callers.
    Hide(FunctionMatch),
    FoldRecursion,
    GroupByPackage,
}

/// A function must meet every condition that is given.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct FunctionMatch {
    /// The whole name, and the whole `source` where several functions have that name.
    exact_name: Option<String>,
    source: Option<String>,
    /// A part of the name, in any case.
    name: Option<String>,
    /// A part of the file or library, in any case.
    file: Option<String>,
    /// This package or one inside it.
    package: Option<String>,
    /// Whether it is of a runtime's own library. Hiding those leaves a stack that has nothing else its innermost.
    platform: Option<bool>,
}

impl FunctionMatch {
    fn test(&self, profile: &Profile) -> impl Fn(u32) -> bool {
        let [name, file] = [&self.name, &self.file].map(|part| Needle::new(part.as_deref().unwrap_or_default()));
        move |key| {
            let text = |name| profile.names.get(name);
            let (paths, package) = match key.into() {
                Key::Function(id) => {
                    ([profile.function(id).file, profile.function(id).library], profile.function(id).package)
                }
                Key::Name(name) => (Default::default(), name),
            };
            let is_inside = |wanted: &String| {
                text(package)
                    .strip_prefix(wanted)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/', ':']))
            };
            self.exact_name.as_ref().is_none_or(|wanted| wanted == profile.name_of(key.into()))
                && name.is_in(profile.name_of(key.into()))
                && paths.iter().any(|&path| file.is_in(text(path)))
                && self.package.as_ref().is_none_or(is_inside)
                && self.platform.is_none_or(|wanted| wanted == profile.is_platform(key.into()))
                && (self.source.is_none() || self.source == profile.source_of(key.into()))
        }
    }
}

/// Each beginning of the list is cached, so a step more, or one undone, costs one step at most.
pub async fn reshaped(trace: &OpenTrace, steps: &[ProfileStep], pace: &Pace) -> Result<Rc<Reshaped>> {
    if steps.len() > MAX_STEPS {
        return Err(Error::usage(format!("a profile takes at most {MAX_STEPS} steps")));
    }
    let (profile, mut shape) = (&trace.profile, Rc::new(Reshaped::unchanged(trace.profile.tree.clone())));
    for (index, step) in steps.iter().enumerate() {
        let pace = pace.part(index as f64 / steps.len() as f64, (index + 1) as f64 / steps.len() as f64);
        let package = |key: u32| match key.into() {
            Key::Function(id) => Key::Name(profile.function(id).package).into(),
            Key::Name(_) => key,
        };
        let apply = async {
            match step {
                ProfileStep::Focus(wanted) => shape.then(Transform::Focus(&wanted.test(profile)), &pace).await,
                ProfileStep::Only(wanted) => shape.then(Transform::Only(&wanted.test(profile)), &pace).await,
                ProfileStep::Drop(wanted) => shape.then(Transform::Drop(&wanted.test(profile)), &pace).await,
                ProfileStep::Hide(wanted) if wanted.platform == Some(true) => {
                    shape.then(Transform::HideButLast(&wanted.test(profile)), &pace).await
                }
                ProfileStep::Hide(wanted) => shape.then(Transform::Hide(&wanted.test(profile)), &pace).await,
                ProfileStep::FoldRecursion => shape.then(Transform::FoldRecursion, &pace).await,
                ProfileStep::GroupByPackage => shape.then(Transform::Merge(&package), &pace).await,
            }
        };
        shape = trace.cache.get(steps[..=index].to_vec(), apply).await?;
    }
    Ok(shape)
}
