//! LLVM's releases of the API. The first is the spec's `ol` names. What a later one adds or changes
//! is an extension with a `level`, which that level's header and library spell without the `x`.

use crate::model::{Function, Spec, is_extension};
use heck::ToSnakeCase;

/// The major version of one of LLVM's releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(pub u32);

impl Level {
    /// The level of `OffloadAPI.h` and of the `ol` exports.
    pub const FIRST: Self = Self(22);
    /// Every level, in order.
    pub const ALL: [Self; 2] = [Self::FIRST, Self(23)];

    /// The name of LLVM's library, and of our stand-in for it.
    pub fn soname(self) -> String {
        format!("libLLVMOffload.so.{}.1", self.0)
    }

    pub(crate) fn has(self, since: Option<u32>) -> bool {
        since.is_some_and(|since| since <= self.0)
    }
}

/// `olxInit` gives `olInit`, and `OLX_INIT_ARGS_INIT` gives `OL_INIT_ARGS_INIT`.
pub(crate) fn without_x(name: &str) -> String {
    if is_extension(name) { [&name[..2], &name[3..]].concat() } else { name.to_owned() }
}

impl<'a> Spec<'a> {
    /// Whether a level has the item with that name and `level` key.
    pub(crate) fn is_in(&self, level: Level, name: &str, since: Option<u32>) -> bool {
        let replaces = |it: &Function<'_>| level.has(it.level) && without_x(it.name) == name;
        if is_extension(name) { level.has(since) } else { !self.functions.iter().any(replaces) }
    }

    /// The name that a level gives each of its functions, and the function.
    pub fn functions_of(&self, level: Level) -> impl Iterator<Item = (String, &Function<'a>)> {
        let functions =
            self.functions.iter().filter(move |it| self.is_in(level, it.name, it.level));
        functions.map(|function| (without_x(function.name), function))
    }

    /// Respells each identifier in `text` that starts with a name which the level has adopted.
    pub(crate) fn respelled(&self, level: Level, text: &str) -> String {
        let mut stems = Vec::new();
        let mut add = |name: String, since| stems.extend(level.has(since).then_some(name));
        for item in &self.enums {
            add(item.name.into(), item.level);
            add(item.prefix.into(), item.level);
            item.values.iter().for_each(|value| add(item.full_name(value), value.level));
        }
        self.initializers.iter().for_each(|item| add(item.name.into(), item.level));
        self.aliases.iter().for_each(|item| add(item.name.into(), item.level));
        self.structs.iter().for_each(|item| add(item.name.into(), item.level));
        self.callbacks.iter().for_each(|item| add(item.name.into(), item.level));
        for item in &self.functions {
            add(item.name.into(), item.level);
            add(item.name.to_snake_case(), item.level);
        }
        let words = text.split_inclusive(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let adopted = |word: &str| stems.iter().any(|stem| word.starts_with(stem));
        words.map(|word| if adopted(word) { without_x(word) } else { word.to_owned() }).collect()
    }
}
