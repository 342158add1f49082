//! The C types and functions, declared in Rust.

use super::spelling::{comment, join, rust_identifier, rust_name, rust_params, rust_type};
use crate::model::{Enum, Spec, is_size_field};

pub fn declarations(spec: &Spec<'_>) -> String {
    let mut out = String::from("use core::ffi::{c_char, c_int, c_void};\n");
    for item in &spec.constants {
        line!(out, "\n{}\npub const {}: u32 = {};", comment(&item.doc), item.name, item.value);
    }
    for item in &spec.handles {
        let pointee = item.pointee();
        line!(out, "\n/// Never defined: a handle is a number, not an address.");
        line!(out, "#[repr(C)]\npub struct {pointee} {{ _opaque: [u8; 0] }}");
        line!(out, "{}\npub type {} = *mut {pointee};", comment(&item.doc), item.name);
    }
    for item in &spec.enums {
        enumeration(&mut out, item);
    }
    for item in &spec.aliases {
        let ty = rust_type(item.ty, item.pass.indirection());
        line!(out, "\n{}\npub type {} = {ty};", comment(&item.doc), item.name);
    }
    for item in &spec.structs {
        line!(out, "\n{}\n#[repr(C)]\n#[derive(Clone, Copy, Debug)]", comment(&item.doc));
        let size = item.fields.first().map(|it| it.name).filter(|&it| is_size_field(it));
        if size.is_some() {
            line!(out, "#[non_exhaustive]");
        }
        line!(out, "pub struct {} {{", item.name);
        for field in &item.fields {
            line!(
                out,
                "{}\npub {}: {},",
                comment(&field.doc),
                rust_identifier(field.name),
                rust_type(field.ty, field.pass.indirection())
            );
        }
        line!(out, "}}");
        if let Some(size) = size {
            line!(
                out,
                "
impl Default for {} {{
    /// All zero but for `{size}`.
    #[inline]
    fn default() -> Self {{
        // SAFETY: zero is a value of every C type.
        Self {{ {size}: size_of::<Self>(), ..unsafe {{ core::mem::zeroed() }} }}
    }}
}}",
                item.name
            );
        }
    }
    for item in &spec.callbacks {
        let params = item.params.iter();
        let params =
            join(params.map(|p| {
                format!("{}: {}", rust_name(p.name), rust_type(p.ty, p.pass.indirection()))
            }));
        let returns = item.returns.map(|ty| format!("-> {}", rust_type(ty, None)));
        let function = format!("unsafe extern \"C\" fn({params}) {}", returns.unwrap_or_default());
        line!(out, "\n{}\npub type {} = Option<{function}>;", comment(&item.doc), item.name);
    }
    line!(out, "\nunsafe extern \"C\" {{");
    for item in &spec.functions {
        let name = item.name;
        line!(out, "{}", comment(&item.doc));
        line!(out, "pub fn {name}({}) -> ol_result_t;", rust_params(item, false));
        line!(out, "/// [`{name}`], with the caller's location for traces and tools.");
        line!(out, "pub fn {name}WithCodeLoc({}) -> ol_result_t;", rust_params(item, true));
    }
    line!(out, "}}");
    out
}

/// A newtype, not a Rust `enum`, because C may pass any integer.
fn enumeration(out: &mut String, item: &Enum<'_>) {
    let name = item.name;
    line!(out, "\n{}\n#[repr(transparent)]", comment(&item.doc));
    line!(out, "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub struct {name}(pub u32);");
    for value in &item.values {
        let (constant, number) = (item.full_name(value), value.value);
        line!(out, "{}\npub const {constant}: {name} = {name}({number});", comment(&value.doc));
    }
    line!(out, "\nimpl {name} {{\n/// The enumerator's C name, if it has one.");
    line!(out, "pub const fn name(self) -> Option<&'static str> {{ match self {{");
    for value in &item.values {
        line!(out, "{0} => Some(\"{0}\"),", item.full_name(value));
    }
    line!(out, "_ => None }} }} }}");
}
