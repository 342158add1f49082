//! Finds the mistakes that the YAML types cannot, so that emitters may assume there are none.

use crate::Level;
use crate::model::{Enum, Function, Kind, Param, Pass, Spec, is_extension};
use std::collections::HashSet;

/// On failure: the word of the source that is at fault, and why.
type Checked<'a> = Result<(), (&'a str, String)>;

macro_rules! require {
    ($condition:expr, $word:expr, $($message:tt)*) => {
        if !$condition {
            return Err(($word, format!($($message)*)));
        }
    };
}

pub(crate) fn check<'a>(spec: &Spec<'a>) -> Checked<'a> {
    let mut types = Names::shaped("ol_", "olx_");
    for item in &spec.handles {
        types.declare(item.name, &item.doc)?;
        require!(
            item.name.ends_with("_handle_t"),
            item.name,
            "a handle's name ends in `_handle_t`"
        );
        error_code(spec, item.invalid)?;
    }
    for item in &spec.enums {
        types.declare(item.name, &item.doc)?;
        level(item.name, item.level)?;
        enumeration(spec, item)?;
    }
    for item in &spec.aliases {
        types.declare(item.name, &item.doc)?;
        level(item.name, item.level)?;
        value_type(spec, item.ty)?;
    }
    for item in &spec.structs {
        level(item.name, item.level)?;
        let mut fields = Names::default();
        for field in &item.fields {
            fields.declare(field.name, &field.doc)?;
            let ty = field.ty;
            value_type(spec, ty)?;
            let declared = !ty.starts_with("ol") || types.seen.contains(ty);
            require!(declared, ty, "`{ty}` must be declared before `{}` uses it", item.name);
        }
        require!(!item.fields.is_empty(), item.name, "`{}` has no fields", item.name);
        types.declare(item.name, &item.doc)?;
    }
    for item in &spec.callbacks {
        types.declare(item.name, &item.doc)?;
        level(item.name, item.level)?;
        item.returns.map_or(Ok(()), |ty| value_type(spec, ty))?;
        let mut params = Names::default();
        for param in &item.params {
            params.declare(param.name, &param.doc)?;
            value_type(spec, param.ty)?;
        }
    }
    let mut constants = Names::shaped("OL_", "OLX_");
    for item in &spec.constants {
        constants.declare(item.name, &item.doc)?;
    }
    for item in &spec.initializers {
        constants.declare(item.name, &item.doc)?;
        level(item.name, item.level)?;
    }
    let mut functions = Names::shaped("ol", "olx");
    for item in &spec.functions {
        functions.declare(item.name, &item.doc)?;
        level(item.name, item.level)?;
        function(spec, item)?;
        function_levels(spec, item)?;
    }
    Ok(())
}

/// The names in one scope.
#[derive(Default)]
struct Names<'a> {
    prefixes: [&'static str; 2],
    seen: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn shaped(standard: &'static str, extension: &'static str) -> Self {
        Self { prefixes: [standard, extension], seen: HashSet::new() }
    }

    fn declare(&mut self, name: &'a str, doc: &str) -> Checked<'a> {
        identifier(name)?;
        let [standard, extension] = self.prefixes;
        let prefixed = name.starts_with(standard) || name.starts_with(extension);
        require!(prefixed, name, "`{name}` must start with `{standard}` or `{extension}`");
        require!(self.seen.insert(name), name, "`{name}` is declared twice");
        require!(!doc.trim().is_empty(), name, "`{name}` has an empty `doc`");
        Ok(())
    }
}

fn identifier(name: &str) -> Checked<'_> {
    let valid = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    require!(valid, name, "`{name}` is not a C identifier");
    Ok(())
}

fn level(name: &str, level: Option<u32>) -> Checked<'_> {
    require!(level.is_none() || is_extension(name), name, "only an extension has a `level`");
    later_level(name, level)
}

fn later_level(name: &str, level: Option<u32>) -> Checked<'_> {
    let known = level.is_none_or(|level| Level::ALL[1..].contains(&Level(level)));
    require!(known, name, "the `level` of `{name}` is none of those after {}", Level::FIRST.0);
    Ok(())
}

fn function_levels<'a>(spec: &Spec<'a>, item: &Function<'a>) -> Checked<'a> {
    let name = item.name;
    later_level(name, item.until)?;
    require!(
        item.until.is_none() || item.until > item.level,
        name,
        "`{name}` ends before it begins"
    );
    let has_level = item.level.is_some() || !is_extension(name);
    require!(has_level || item.until.is_none(), name, "`until` needs `level`");
    if let Some(alias) = item.alias {
        require!(item.level.is_some(), alias, "`as` needs `level`");
        require!(alias.starts_with("ol") && !is_extension(alias), alias, "`{alias}` is not LLVM's");
    }
    let is_twin = |it: &Function<'_>| {
        it.name != name && it.level == item.level && it.level_name() == item.level_name()
    };
    let is_unique = item.level.is_none() || !spec.functions.iter().any(is_twin);
    require!(is_unique, name, "its level has two functions named `{}`", item.level_name());
    Ok(())
}

fn known_type<'a>(spec: &Spec<'a>, ty: &'a str) -> Result<Kind, (&'a str, String)> {
    spec.kind(ty).ok_or_else(|| (ty, format!("unknown type `{ty}`")))
}

fn value_type<'a>(spec: &Spec<'a>, ty: &'a str) -> Checked<'a> {
    require!(known_type(spec, ty)? != Kind::Bytes, ty, "`bytes` needs `pass` and `length`");
    Ok(())
}

fn error_code<'a>(spec: &Spec<'a>, code: &'a str) -> Checked<'a> {
    let codes = spec.enumeration("ol_errc_t").map_or(&[][..], |codes| &codes.values);
    require!(codes.iter().any(|known| known.name == code), code, "unknown error code `{code}`");
    Ok(())
}

fn enumeration<'a>(spec: &Spec<'a>, item: &Enum<'a>) -> Checked<'a> {
    identifier(item.prefix)?;
    require!(!item.values.is_empty(), item.name, "`{}` has no values", item.name);
    let typed = item.values[0].ty.is_some();
    let (mut names, mut numbers) = (Names::default(), HashSet::new());
    for value in &item.values {
        let (name, number) = (value.name, value.value);
        names.declare(name, &value.doc)?;
        require!(numbers.insert(number), name, "`{name}` repeats the value {number}");
        require!(number < 1 << 30, name, "`{name}` must be below 2^30");
        require!(!item.flags || number.is_power_of_two(), name, "the flag `{name}` is not one bit");
        later_level(name, value.level)?;
        require!(value.alias.is_none() || value.level.is_some(), name, "`as` needs `level`");
        let ours = is_extension(item.name) && item.level.is_none();
        require!(!ours || value.is_extension(), name, "`{name}` must be at least 0x10000");
        require!(value.ty.is_some() == typed, name, "give a `type` to every value or to none");
        value.ty.map_or(Ok(()), |ty| value_type(spec, ty))?;
    }
    Ok(())
}

fn function<'a>(spec: &Spec<'a>, item: &Function<'a>) -> Checked<'a> {
    let mut names = Names::default();
    for param in &item.params {
        names.declare(param.name, &param.doc)?;
        parameter(spec, item, param)?;
    }
    for error in &item.errors {
        error_code(spec, error.code)?;
        require!(!error.when.trim().is_empty(), error.code, "`{}` has an empty `when`", error.code);
    }
    Ok(())
}

fn parameter<'a>(spec: &Spec<'a>, function: &Function<'a>, param: &Param<'a>) -> Checked<'a> {
    let name = param.name;
    let kind = known_type(spec, param.ty)?;
    let by_value = param.pass == Pass::Value;
    let is_size = |param: &Param<'_>| param.ty == "size_t" && param.pass == Pass::Value;

    for size in [param.length, param.multiple_of].into_iter().flatten() {
        let found = function.param(size).is_some_and(is_size);
        require!(found, size, "`{size}` is not a `size_t` parameter of {}", function.name);
    }
    if let Some(property) = param.property {
        let info = function.param(property).and_then(|param| spec.enumeration(param.ty));
        let typed = info.is_some_and(|info| info.properties().next().is_some());
        require!(typed, property, "`{property}` is not a parameter that names a property");
    }
    let output_buffer = kind == Kind::Bytes && param.pass == Pass::Out;
    let has_length = param.length.is_some();
    let nullable = match param.pass {
        Pass::Value => matches!(kind, Kind::Handle | Kind::Pointer),
        Pass::In => has_length || param.raw,
        Pass::Out => !has_length,
    };
    let limited = param.nonzero || param.multiple_of.is_some();
    require!(!limited || is_size(param), name, "`nonzero` and `multiple_of` are for a `size_t`");
    require!(kind != Kind::Bytes || has_length, name, "`bytes` needs `pass` and `length`");
    require!(
        !has_length || param.pass == Pass::In || output_buffer,
        name,
        "`length` is for `pass: in`, or for `bytes` with `pass: out`"
    );
    require!(param.property.is_none() || output_buffer, name, "`property` is for output `bytes`");
    require!(param.constant.is_none() || !by_value, name, "`const` needs `pass`");
    require!(
        !param.optional || nullable,
        name,
        "`optional` is for a handle, a pointer, an output, or an input that is an array or `raw`"
    );
    require!(
        !param.null_if_empty || (param.pass == Pass::In && has_length && !param.optional),
        name,
        "`null_if_empty` is for an input array that is not `optional`"
    );
    require!(!param.raw || param.pass == Pass::In, name, "`raw` is for `pass: in`");
    Ok(())
}
