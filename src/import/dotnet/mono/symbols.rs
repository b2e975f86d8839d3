//! The names of methods and classes, which may come before or after their first use.

use hashbrown::HashMap;

use crate::base::names::{NameId, Names};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::dotnet::habits::TypeName;
use crate::import::dotnet::pacing::{NAME_WORK, for_each};
use crate::import::dotnet::type_names::source_form;
use crate::timeline::{LabelId, TimelineBuilder};

/// The commands that record what a file lacks.
pub struct Advice {
    pub for_roots: &'static str,
    pub for_names: &'static str,
}

#[derive(Default)]
pub struct Symbols {
    /// With whether the label has its name.
    methods: HashMap<u64, (LabelId, bool)>,
    names: Names,
    /// Name and module.
    classes: HashMap<u64, (NameId, u64)>,
    /// Each domain has its own vtable for a class.
    class_by_vtable: HashMap<u64, u64>,
    allocation_labels: HashMap<u64, LabelId>,
    /// Vtables whose allocations were labelled before their class had a name.
    unnamed_allocations: Vec<(u64, LabelId)>,
}

impl Symbols {
    #[inline]
    pub fn method(&mut self, method: u64, timeline: &mut TimelineBuilder) -> LabelId {
        let reserve = || {
            let label = timeline.plain_label(&format!("method {method:#x}"), "");
            (timeline.labels.reserve(label), false)
        };
        self.methods.entry(method).or_insert_with(reserve).0
    }

    /// The id of an unloaded method can be used again. Calls that were recorded until then keep their name.
    pub fn name_method(&mut self, method: u64, name: &str, timeline: &mut TimelineBuilder) {
        let label = timeline.plain_label(name, "");
        match self.methods.get_mut(&method) {
            Some((id, is_named @ false)) => {
                timeline.labels.define(*id, label);
                *is_named = true;
            }
            Some((id, true)) if timeline.labels.get(*id) == label => {}
            _ => drop(self.methods.insert(method, (timeline.labels.intern(label), true))),
        }
    }

    pub fn lacks_name(&self, method: u64) -> bool {
        self.methods.get(&method).is_some_and(|&(_, is_named)| !is_named)
    }

    pub fn name_class(&mut self, class: u64, module: u64, name: &str) {
        self.classes.insert(class, (self.names.intern(&source_form(name)), module));
    }

    pub fn add_vtable(&mut self, vtable: u64, class: u64) {
        self.class_by_vtable.insert(vtable, class);
    }

    pub fn class_name(&self, class: u64) -> Option<&str> {
        self.classes.get(&class).map(|&(name, _)| self.names.get(name))
    }

    pub fn type_of(&self, vtable: u64) -> Option<TypeName> {
        let &(name, module) = self.classes.get(self.class_by_vtable.get(&vtable)?)?;
        Some(TypeName { name: self.names.get(name).to_owned(), module })
    }

    /// `new Leaks.StaticLeak`.
    pub fn allocation_label(&mut self, vtable: u64, timeline: &mut TimelineBuilder) -> LabelId {
        *self.allocation_labels.entry(vtable).or_insert_with(|| {
            let label = timeline.plain_label("new", "allocation");
            let id = timeline.labels.reserve(label);
            self.unnamed_allocations.push((vtable, id));
            id
        })
    }

    pub async fn finish(&mut self, advice: &Advice, out: &mut Recording<'_>) {
        let unnamed = std::mem::take(&mut self.methods).values().filter(|(_, is_named)| !is_named).count();
        let cause =
            format!("Methods are shown by id, as their names are missing. To record them: {}", advice.for_names);
        out.warnings.count(WarningKind::NotRecorded, &cause, unnamed as u64, None);
        for_each(std::mem::take(&mut self.unnamed_allocations).into_iter().rev(), &out.pace, |(vtable, id)| {
            if let Some(of) = self.type_of(vtable) {
                let label = out.timeline.plain_label(&format!("new {}", of.name), "allocation");
                out.timeline.labels.define(id, label);
            }
            NAME_WORK
        })
        .await;
    }
}
