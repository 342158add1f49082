//! LLVM's releases of the API. The first is the spec's `ol` names. What a later one adds or changes
//! is an extension with a `level`, which that level's header and library spell without the `x`, or
//! as its `as` key says.

use crate::model::{Function, Spec, is_extension};
use heck::ToSnakeCase;
use std::cmp::Reverse;

/// The major version of one of LLVM's releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(pub u32);

impl Level {
    /// The level of `OffloadAPI.h` and of the `ol` exports.
    pub const FIRST: Self = Self(22);
    /// Every level, in order.
    pub const ALL: [Self; 3] = [Self::FIRST, Self(23), Self(24)];
    /// Those that LLVM has released, and that therefore have an ABI and a library in `compat/`.
    pub const RELEASED: [Self; 2] = [Self::FIRST, Self(23)];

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

impl Function<'_> {
    /// What the levels that have it call it.
    pub(crate) fn level_name(&self) -> String {
        self.alias.map_or_else(|| without_x(self.name), str::to_owned)
    }
}

impl<'a> Spec<'a> {
    /// Whether a level has the item with that name and `level` key.
    pub(crate) fn is_in(&self, level: Level, name: &str, since: Option<u32>) -> bool {
        let is_gone = |function: &Function<'_>| {
            let replaces = |it: &Function<'_>| {
                level.has(it.level) && it.level > since && it.level_name() == function.level_name()
            };
            level.has(function.until) || self.functions.iter().any(replaces)
        };
        (level.has(since) || !is_extension(name))
            && !self.functions.iter().any(|it| it.name == name && is_gone(it))
    }

    /// The name that a level gives each of its functions, and the function.
    pub fn functions_of(&self, level: Level) -> impl Iterator<Item = (String, &Function<'a>)> {
        let functions =
            self.functions.iter().filter(move |it| self.is_in(level, it.name, it.level));
        functions.map(|function| (function.level_name(), function))
    }

    /// Respells each identifier in `text` that starts with a name which the level has adopted.
    pub(crate) fn respelled(&self, level: Level, text: &str) -> String {
        let mut stems = Vec::new();
        let mut add = |name: String, alias: Option<String>, since| {
            let spelling = alias.unwrap_or_else(|| without_x(&name));
            stems.extend(level.has(since).then_some((name, spelling)));
        };
        for item in &self.enums {
            add(item.name.into(), None, item.level);
            add(item.prefix.into(), None, item.level);
            for value in &item.values {
                let alias = value.alias.map(|alias| format!("{}_{alias}", without_x(item.prefix)));
                add(item.full_name(value), alias, value.level);
            }
        }
        self.initializers.iter().for_each(|item| add(item.name.into(), None, item.level));
        self.aliases.iter().for_each(|item| add(item.name.into(), None, item.level));
        self.structs.iter().for_each(|item| add(item.name.into(), None, item.level));
        self.callbacks.iter().for_each(|item| add(item.name.into(), None, item.level));
        for item in &self.functions {
            add(item.name.into(), Some(item.level_name()), item.level);
            add(item.name.to_snake_case(), Some(item.level_name().to_snake_case()), item.level);
        }
        stems.sort_by_key(|(stem, _)| Reverse(stem.len()));
        let respell = |word: &str| {
            let mut fitting = stems.iter().filter(|(stem, _)| word.starts_with(stem));
            fitting.next().map_or(word.to_owned(), |(stem, new)| word.replacen(stem, new, 1))
        };
        text.split_inclusive(|it: char| !it.is_ascii_alphanumeric() && it != '_')
            .map(respell)
            .collect()
    }
}
