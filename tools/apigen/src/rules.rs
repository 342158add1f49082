//! What follows from a function's parameters: the checks that guard it and the errors it can give.
//! Validation, documentation and the proof of test coverage all read this, so they cannot disagree.

use crate::model::{Function, Kind, Param, Pass, Spec};

/// A check that needs only the arguments.
pub(crate) enum Check<'s, 'a> {
    Nonzero(&'s Param<'a>),
    MultipleOf(&'s Param<'a>, &'a str),
    /// An optional array may be null only if it is empty.
    EmptyIfNull(&'s Param<'a>, &'a str),
    Handle(&'s Param<'a>),
    Pointer(&'s Param<'a>),
    /// The same rule as `EmptyIfNull`, with the error and the turn of `Pointer`.
    PointerUnlessEmpty(&'s Param<'a>, &'a str),
    Callback(&'s Param<'a>),
}

impl<'a> Spec<'a> {
    /// In the order in which they run, which callers can observe: values, handles, pointers.
    pub(crate) fn checks<'s>(&self, function: &'s Function<'a>) -> Vec<Check<'s, 'a>> {
        let (mut values, mut handles, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
        for param in &function.params {
            values.extend(param.nonzero.then_some(Check::Nonzero(param)));
            values.extend(param.multiple_of.map(|unit| Check::MultipleOf(param, unit)));
            if param.optional {
                values.extend(param.length.map(|length| Check::EmptyIfNull(param, length)));
                continue;
            } else if let Some(length) = param.length.filter(|_| param.null_if_empty) {
                pointers.push(Check::PointerUnlessEmpty(param, length));
                continue;
            }
            match (param.pass, self.kind(param.ty)) {
                (Pass::Value, Some(Kind::Handle)) => handles.push(Check::Handle(param)),
                (Pass::Value, Some(Kind::Callback)) => pointers.push(Check::Callback(param)),
                (Pass::In | Pass::Out, _) | (_, Some(Kind::Pointer | Kind::String)) => {
                    pointers.push(Check::Pointer(param));
                }
                _ => {}
            }
        }
        values.into_iter().chain(handles).chain(pointers).collect()
    }

    /// Each code that the function documents, without its prefix, and the sentences that say when.
    pub fn errors(&self, function: &Function<'a>) -> Vec<(&'a str, String)> {
        self.list_errors(function, true)
    }

    /// The same, without those that the reference states once for all functions.
    pub fn own_errors(&self, function: &Function<'a>) -> Vec<(&'a str, String)> {
        self.list_errors(function, false)
    }

    fn list_errors(&self, function: &Function<'a>, with_common: bool) -> Vec<(&'a str, String)> {
        let mut errors: Vec<(&str, String)> = Vec::new();
        let mut add = |code, when: String| match errors.iter_mut().find(|error| error.0 == code) {
            Some(error) => error.1 = format!("{} {when}", error.1),
            None => errors.push((code, when)),
        };
        if with_common && !function.before_init {
            add("UNINITIALIZED", "No `olInit` is in effect.".to_owned());
        }
        for check in self.checks(function) {
            match check {
                Check::Nonzero(param) => add("INVALID_SIZE", format!("`{}` is zero.", param.name)),
                Check::MultipleOf(param, unit) => {
                    add("INVALID_SIZE", format!("`{}` is no multiple of `{unit}`.", param.name));
                }
                Check::EmptyIfNull(param, length) => add(
                    "INVALID_ARGUMENT",
                    format!("`{}` is null but `{length}` is not zero.", param.name),
                ),
                Check::PointerUnlessEmpty(param, length) => add(
                    "INVALID_NULL_POINTER",
                    format!("`{}` is null but `{length}` is not zero.", param.name),
                ),
                Check::Handle(param) => {
                    add("INVALID_NULL_HANDLE", format!("`{}` is null.", param.name));
                }
                Check::Pointer(param) | Check::Callback(param) => {
                    add("INVALID_NULL_POINTER", format!("`{}` is null.", param.name));
                }
            }
        }
        for param in function.params.iter().filter(|param| param.pass != Pass::Out) {
            let name = param.name;
            match (self.handle(param.ty), param.length) {
                (_, None) if !with_common => {}
                (Some(handle), None) => add(handle.invalid, format!("`{name}` is not live.")),
                (Some(handle), Some(_)) => {
                    add("INVALID_NULL_HANDLE", format!("One of `{name}` is null."));
                    add(handle.invalid, format!("One of `{name}` is not live."));
                }
                (None, _) if self.enumeration(param.ty).is_some() => {
                    add("INVALID_ENUMERATION", format!("`{name}` is unknown."));
                }
                (None, _) => {}
            }
        }
        for error in &function.errors {
            add(error.code, error.when.clone());
        }
        errors
    }
}
