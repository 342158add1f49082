//! The layers of `offload-capi`: the exports, validation, tracing and the trait beneath them.

use super::spelling::{
    comment, join, method_name, rust_identifier, rust_name, rust_param, rust_params, rust_type,
};
use crate::model::{Function, Kind, Param, Pass, Spec};
use crate::rules::Check;

/// The trait that the runtime implements, with arguments already converted.
pub fn api(spec: &Spec<'_>) -> String {
    let mut out = String::from(
        "use crate::arg::{Callback, Out, OutBytes};
use offload_hal::Result;
use offload_sys::*;
use std::ffi::{CStr, c_int, c_void};

/// One method for each function of the C API.
///
/// # Safety
///
/// Raw pointers, callbacks and kernel arguments must meet the C function's documented contract.
pub trait Api {
",
    );
    for function in &spec.functions {
        let params = converted(function)
            .map(|param| format!("{}: {}", rust_name(param.name), conversion(spec, param).0));
        line!(out, "{}", comment(&function.doc));
        line!(out, "unsafe fn {}({}) -> Result;\n", method_name(function), join(params));
    }
    out + "}\n"
}

/// The parameters that reach the trait. An array takes its length with it.
fn converted<'s, 'a>(function: &'s Function<'a>) -> impl Iterator<Item = &'s Param<'a>> {
    let is_length =
        |name| function.params.iter().any(|param| param.length == Some(name) && !param.raw);
    function.params.iter().filter(move |param| !is_length(param.name))
}

/// The type that the trait receives, and the expression that makes it from the C argument.
fn conversion(spec: &Spec<'_>, param: &Param<'_>) -> (String, String) {
    let (name, label) = (rust_name(param.name), param.name);
    let ty = rust_type(param.ty, None);
    let call = |helper: &str| format!("arg::{helper}({name}, {label:?})?");
    match (param.pass, param.length.map(rust_name), spec.kind(param.ty)) {
        _ if param.raw => (rust_type(param.ty, param.indirection()), name),
        (Pass::In, Some(length), kind) => {
            let element = if kind == Some(Kind::Bytes) { "u8" } else { &ty };
            (format!("&[{element}]"), format!("arg::slice({name}.cast(), {length}, {label:?})?"))
        }
        (_, Some(length), _) => {
            ("OutBytes".to_owned(), format!("arg::out_bytes({name}, {length}, {label:?})?"))
        }
        (Pass::In, None, _) => (ty, call("read")),
        (Pass::Out, None, _) if param.optional => {
            (format!("Option<Out<{ty}>>"), format!("arg::optional_out({name})"))
        }
        (Pass::Out, None, _) => (format!("Out<{ty}>"), call("out")),
        (Pass::Value, None, Some(Kind::String)) => ("&CStr".to_owned(), call("string")),
        (Pass::Value, None, Some(Kind::Callback)) => (format!("Callback<{ty}>"), call("callback")),
        (Pass::Value, None, _) => (ty, name),
    }
}

fn names<'s, 'a: 's>(params: impl IntoIterator<Item = &'s Param<'a>>) -> Vec<String> {
    params.into_iter().map(|param| rust_name(param.name)).collect()
}

/// The parameters that a function's checks look at.
fn checked<'s, 'a>(spec: &Spec<'a>, function: &'s Function<'a>) -> Vec<&'s Param<'a>> {
    let checks = spec.checks(function);
    let involves = |check: &Check<'_, '_>, name: &str| match check {
        Check::MultipleOf(param, other)
        | Check::EmptyIfNull(param, other)
        | Check::PointerUnlessEmpty(param, other) => param.name == name || *other == name,
        Check::Nonzero(param)
        | Check::Handle(param)
        | Check::Pointer(param)
        | Check::Callback(param) => param.name == name,
    };
    let is_checked = |param: &&Param<'_>| checks.iter().any(|check| involves(check, param.name));
    function.params.iter().filter(is_checked).collect()
}

/// For integers and pointers, on x86-64.
const ARGUMENT_REGISTERS: usize = 6;

pub fn exports(spec: &Spec<'_>) -> String {
    let mut out = String::from(
        "use super::api::Api;
use super::{trace, validate};
use crate::{Liboffload, arg, entry};
use offload_sys::*;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
",
    );
    for function in &spec.functions {
        let (name, method) = (function.name, method_name(function));
        let all = names(&function.params);
        let after = |first: &str| join([first.to_owned()].into_iter().chain(all.clone()));
        let before = |last: &str| join(all.clone().into_iter().chain([last.to_owned()]));
        let arguments = join(converted(function).map(|param| conversion(spec, param).1));
        let validate = match checked(spec, function) {
            params if params.is_empty() => "Ok(())".to_owned(),
            params => format!("validate::{method}({})", join(names(params))),
        };
        let trace = match all.is_empty() {
            true => "|_| ()".to_owned(),
            false => format!("move |line| trace::{method}({})", after("line")),
        };
        let body = |location: &str| {
            format!(
                "// SAFETY: the caller meets the documented contract of `{name}`.
    unsafe {{
        entry::call(c{name:?}, {location}, || {validate}, || Liboffload::{method}({arguments}), {trace})
    }}"
            )
        };
        // With the location in a register, the call of the twin is a mere jump.
        let plain = if function.params.len() < ARGUMENT_REGISTERS {
            format!(
                "// SAFETY: the twin has the same contract, and takes a null location.
    unsafe {{ {name}WithCodeLoc({}) }}",
                before("null_mut()")
            )
        } else {
            body("null_mut()")
        };
        line!(
            out,
            "
#[unsafe(no_mangle)]
unsafe extern \"C\" fn {name}({}) -> ol_result_t {{
    {plain}
}}

#[unsafe(no_mangle)]
unsafe extern \"C\" fn {name}WithCodeLoc({}) -> ol_result_t {{
    {}
}}",
            rust_params(function, false),
            rust_params(function, true),
            body("code_location"),
        );
    }
    out
}

pub fn validate(spec: &Spec<'_>) -> String {
    let mut out = String::from(
        "use crate::check;\nuse offload_hal::Result;\nuse offload_sys::*;\nuse std::ffi::{c_char, c_int, c_void};\n",
    );
    for function in &spec.functions {
        let params = checked(spec, function);
        if params.is_empty() {
            continue;
        }
        let params = join(params.into_iter().map(rust_param));
        line!(out, "\n#[inline]\npub fn {}({params}) -> Result {{", method_name(function));
        for check in spec.checks(function) {
            let (helper, param, other) = match check {
                Check::Nonzero(param) => ("nonzero", param, None),
                Check::MultipleOf(param, unit) => ("multiple_of", param, Some(unit)),
                Check::EmptyIfNull(param, length) => ("empty_if_null", param, Some(length)),
                Check::Handle(param) => ("handle", param, None),
                Check::Pointer(param) => ("pointer", param, None),
                Check::PointerUnlessEmpty(param, length) => {
                    ("pointer_unless_empty", param, Some(length))
                }
                Check::Callback(param) => ("callback", param, None),
            };
            let operands = [param.name].into_iter().chain(other);
            let operands = join(operands.map(|name| format!("{}, {name:?}", rust_name(name))));
            line!(out, "check::{helper}({operands})?;");
        }
        line!(out, "Ok(())\n}}");
    }
    out
}

pub fn trace(spec: &Spec<'_>) -> String {
    let mut out = String::from(
        "use crate::trace::{Line, Property, Show};\nuse offload_sys::*;\nuse std::ffi::{c_char, c_int, c_void};\n",
    );
    for item in &spec.enums {
        line!(out, "\nimpl Show for {} {{ unsafe fn show(&self, line: &mut Line) {{", item.name);
        line!(out, "line.enumerator(self.name(), self.0); }} }}");
        if item.properties().next().is_none() {
            continue;
        }
        line!(out, "\nimpl Property for {} {{", item.name);
        line!(out, "unsafe fn show_value(self, line: &mut Line, value: *const c_void) {{");
        line!(out, "// SAFETY: the query has just written a value of the property's type.");
        line!(out, "unsafe {{ match self {{");
        for value in item.values.iter().filter(|value| !value.array) {
            let show = match value.ty.unwrap_or_default() {
                "string" => "line.string(value.cast())".to_owned(),
                ty => format!("line.pointee::<{}>(value.cast())", rust_type(ty, None)),
            };
            line!(out, "{} => {show},", item.full_name(value));
        }
        line!(out, "_ => {{}} }} }} }} }}");
    }
    for item in &spec.structs {
        line!(out, "\nimpl Show for {} {{ unsafe fn show(&self, line: &mut Line) {{", item.name);
        line!(out, "// SAFETY: the caller vouches for the struct's strings.");
        let fields = item.fields.iter().map(|field| match field.ty {
            "string" => format!("({0:?}, &crate::trace::Text(self.{0}))", field.name),
            _ => format!("({:?}, &self.{})", field.name, rust_identifier(field.name)),
        });
        line!(out, "unsafe {{ line.fields(&[{}]) }} }} }}", join(fields));
    }
    for function in spec.functions.iter().filter(|function| !function.params.is_empty()) {
        let (method, params) = (method_name(function), rust_params(function, false));
        line!(out, "\npub unsafe fn {method}(line: &mut Line, {params}) {{");
        line!(out, "// SAFETY: the arguments meet the contract of `{}`.\nunsafe {{", function.name);
        for param in &function.params {
            line!(out, "line.{};", traced(spec, param));
        }
        line!(out, "}} }}");
    }
    out
}

/// The `Line` call that shows one argument.
fn traced(spec: &Spec<'_>, param: &Param<'_>) -> String {
    let (name, label) = (rust_name(param.name), param.name);
    if let Some(property) = param.property {
        return format!("property({label:?}, {name}, {})", rust_name(property));
    }
    match (param.pass, param.length, spec.kind(param.ty)) {
        (Pass::In, None, _) if !param.raw => format!("input({label:?}, {name})"),
        (Pass::Out, None, _) => format!("output({label:?}, {name})"),
        (Pass::Value, _, Some(Kind::String)) => {
            format!("value({label:?}, &crate::trace::Text({name}))")
        }
        (Pass::Value, _, Some(Kind::Callback)) => {
            format!("value({label:?}, &{name}.map_or(std::ptr::null(), |f| f as *const c_void))")
        }
        _ => format!("value({label:?}, &{name})"),
    }
}
