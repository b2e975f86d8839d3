//! The role of each class, and whether it is the program's own.

use super::classes::{Class, Classes};
use crate::heap::{Habit, Role};
use crate::import::common::java_types::{self, package_root};

/// What a dump shows of where its classes come from.
pub struct Origins<'a> {
    classes: &'a Classes,
    /// Where loaders are recorded, a class without one is the runtime's, whatever its name.
    has_loaders: bool,
    /// The class whose `main` was started, unless it only launches the program.
    main: Option<&'a Class>,
}

impl<'a> Origins<'a> {
    pub fn new(classes: &'a Classes) -> Self {
        let statics = classes.named("sun.launcher.LauncherHelper").into_iter().flat_map(|class| &class.statics);
        let main = statics.filter(|(field, _)| classes.names.get(field.name) == "appClass");
        let mut main = main.filter_map(|(field, _)| Some(&classes.list[classes.find(field.value.bits)?]));
        let main = main.find(|class| java_types::is_own(classes.name(class)));
        Self { classes, has_loaders: classes.list.iter().any(|class| class.loader != 0), main }
    }

    /// That of a class's instances.
    pub fn habit(&self, index: usize) -> Habit {
        let class = &self.classes.list[index];
        let mut roles = self.classes.ancestry(index).map(|ancestor| java_types::role(self.classes.name(ancestor)));
        let role = if class.is_array { Some(Role::Array) } else { roles.find(|&role| role != Role::Plain) };
        Habit { role: role.unwrap_or_default(), own: self.is_own(class) }
    }

    /// Each jar has a protection domain of its own. Another jar on the main class's path is a library, unless it shares
    /// the root of that class's package.
    fn is_own(&self, class: &Class) -> bool {
        let (name, domain) = (self.classes.name(class), |class: &Class| class.links[3]);
        let is_of_other_jar = |main: &Class| {
            let is_beside = class.loader == main.loader && ![0, domain(main)].contains(&domain(class));
            is_beside && !package_root(name).is_empty() && package_root(name) != package_root(self.classes.name(main))
        };
        java_types::is_own(name) && (class.loader != 0 || !self.has_loaders) && !self.main.is_some_and(is_of_other_jar)
    }
}
