//! The spec as typed data. `api-spec/README.md` explains each key.
//!
//! Names borrow from the source text, which is how an error finds its file and line.

use serde::Deserialize;

/// Enumerators from here up are extensions, and are spelled `OLX_`.
pub(crate) const FIRST_EXTENSION_VALUE: u32 = 0x10000;

/// The types that need no declaration, with their C and Rust spellings.
pub(crate) const BUILTINS: &[(&str, &str, &str)] = &[
    ("bool", "bool", "bool"),
    ("int", "int", "c_int"),
    ("float", "float", "f32"),
    ("uint8_t", "uint8_t", "u8"),
    ("uint32_t", "uint32_t", "u32"),
    ("uint64_t", "uint64_t", "u64"),
    ("size_t", "size_t", "usize"),
    ("pointer", "void *", "*mut c_void"),
    ("const_pointer", "const void *", "*const c_void"),
    ("string", "const char *", "*const c_char"),
    ("bytes", "void", "c_void"),
];

/// One file of the spec, or all of them joined.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub struct Spec<'a> {
    pub(crate) constants: Vec<Constant<'a>>,
    pub(crate) initializers: Vec<Initializer<'a>>,
    pub(crate) handles: Vec<Handle<'a>>,
    /// The enumerations.
    pub enums: Vec<Enum<'a>>,
    pub(crate) aliases: Vec<Alias<'a>>,
    pub(crate) structs: Vec<Struct<'a>>,
    pub(crate) callbacks: Vec<Callback<'a>>,
    /// The functions.
    pub functions: Vec<Function<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Constant<'a> {
    pub name: &'a str,
    pub value: u32,
    pub doc: String,
}

/// A C macro that gives a struct its usual value.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Initializer<'a> {
    pub name: &'a str,
    pub level: Option<u32>,
    pub value: String,
    pub doc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Handle<'a> {
    pub name: &'a str,
    pub doc: String,
    pub invalid: &'a str,
}

/// An enumeration.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Enum<'a> {
    pub(crate) name: &'a str,
    pub(crate) level: Option<u32>,
    pub(crate) prefix: &'a str,
    pub(crate) doc: String,
    #[serde(default)]
    pub(crate) flags: bool,
    pub(crate) values: Vec<Enumerator<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Enumerator<'a> {
    pub name: &'a str,
    pub level: Option<u32>,
    #[serde(rename = "as")]
    pub alias: Option<&'a str>,
    pub value: u32,
    #[serde(rename = "type")]
    pub ty: Option<&'a str>,
    #[serde(default)]
    pub array: bool,
    pub doc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Alias<'a> {
    pub name: &'a str,
    pub level: Option<u32>,
    #[serde(rename = "type")]
    pub ty: &'a str,
    #[serde(default)]
    pub pass: Pass,
    pub doc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Struct<'a> {
    pub name: &'a str,
    pub level: Option<u32>,
    pub doc: String,
    pub fields: Vec<Field<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field<'a> {
    pub name: &'a str,
    #[serde(rename = "type")]
    pub ty: &'a str,
    #[serde(default)]
    pub pass: Pass,
    pub doc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Callback<'a> {
    pub name: &'a str,
    pub level: Option<u32>,
    pub doc: String,
    pub returns: Option<&'a str>,
    pub params: Vec<Field<'a>>,
}

/// A function.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Function<'a> {
    /// Its C name.
    pub name: &'a str,
    pub(crate) level: Option<u32>,
    #[serde(rename = "as")]
    pub(crate) alias: Option<&'a str>,
    pub(crate) until: Option<u32>,
    pub(crate) doc: String,
    #[serde(default)]
    pub(crate) before_init: bool,
    #[serde(default)]
    pub(crate) params: Vec<Param<'a>>,
    #[serde(default)]
    pub(crate) errors: Vec<DeclaredError<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Param<'a> {
    pub name: &'a str,
    #[serde(rename = "type")]
    pub ty: &'a str,
    #[serde(default)]
    pub pass: Pass,
    #[serde(rename = "const")]
    pub constant: Option<bool>,
    pub length: Option<&'a str>,
    pub property: Option<&'a str>,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub null_if_empty: bool,
    #[serde(default)]
    pub raw: bool,
    #[serde(default)]
    pub nonzero: bool,
    pub multiple_of: Option<&'a str>,
    pub doc: String,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pass {
    #[default]
    Value,
    In,
    Out,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeclaredError<'a> {
    pub code: &'a str,
    pub when: String,
}

/// What a type name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Scalar,
    Pointer,
    String,
    Bytes,
    Handle,
    Enum,
    Struct,
    Callback,
}

/// Whether a name belongs in `OffloadExt.h`.
pub(crate) fn is_extension(name: &str) -> bool {
    name.starts_with("olx") || name.starts_with("OLX_")
}

impl<'a> Spec<'a> {
    pub(crate) fn append(&mut self, mut other: Self) {
        self.constants.append(&mut other.constants);
        self.initializers.append(&mut other.initializers);
        self.handles.append(&mut other.handles);
        self.enums.append(&mut other.enums);
        self.aliases.append(&mut other.aliases);
        self.structs.append(&mut other.structs);
        self.callbacks.append(&mut other.callbacks);
        self.functions.append(&mut other.functions);
    }

    pub(crate) fn kind(&self, ty: &str) -> Option<Kind> {
        Some(match ty {
            "pointer" | "const_pointer" => Kind::Pointer,
            "string" => Kind::String,
            "bytes" => Kind::Bytes,
            _ if BUILTINS.iter().any(|builtin| builtin.0 == ty) => Kind::Scalar,
            _ if self.aliases.iter().any(|alias| alias.name == ty) => Kind::Scalar,
            _ if self.handle(ty).is_some() => Kind::Handle,
            _ if self.enumeration(ty).is_some() => Kind::Enum,
            _ if self.structs.iter().any(|item| item.name == ty) => Kind::Struct,
            _ if self.callbacks.iter().any(|item| item.name == ty) => Kind::Callback,
            _ => return None,
        })
    }

    pub(crate) fn handle(&self, name: &str) -> Option<&Handle<'a>> {
        self.handles.iter().find(|handle| handle.name == name)
    }

    /// The C name of an error code.
    pub fn error_name(&self, code: &str) -> String {
        let codes = self.enumeration("ol_errc_t").expect("the spec has been checked");
        let named = codes.values.iter().filter(|value| value.name == code);
        named.map(|value| codes.full_name(value)).collect()
    }

    pub(crate) fn enumeration(&self, name: &str) -> Option<&Enum<'a>> {
        self.enums.iter().find(|item| item.name == name)
    }
}

impl Handle<'_> {
    /// The incomplete struct that the handle points to in C.
    pub fn pointee(&self) -> String {
        self.name.replace("_handle_t", "_impl_t")
    }
}

impl Enum<'_> {
    pub(crate) fn full_name(&self, value: &Enumerator<'_>) -> String {
        match value.is_extension() && !is_extension(self.prefix) {
            true => format!("{}_{}", self.prefix.replacen("OL_", "OLX_", 1), value.name),
            false => format!("{}_{}", self.prefix, value.name),
        }
    }

    /// The C names of its enumerators that are info properties.
    pub fn properties(&self) -> impl Iterator<Item = String> {
        self.values.iter().filter(|value| value.ty.is_some()).map(|value| self.full_name(value))
    }
}

impl Enumerator<'_> {
    pub fn is_extension(&self) -> bool {
        self.value >= FIRST_EXTENSION_VALUE || self.level.is_some()
    }
}

impl<'a> Function<'a> {
    pub(crate) fn param(&self, name: &str) -> Option<&Param<'a>> {
        self.params.iter().find(|param| param.name == name)
    }
}

impl Pass {
    /// As [`Param::indirection`], where nothing overrides the constness.
    pub fn indirection(self) -> Option<bool> {
        (self != Self::Value).then_some(self == Self::In)
    }
}

impl Param<'_> {
    /// Whether the parameter is a pointer to its type, and if so whether to a constant.
    pub fn indirection(&self) -> Option<bool> {
        (self.pass != Pass::Value).then(|| self.constant.unwrap_or(self.pass == Pass::In))
    }
}

/// Whether a struct's first field holds the struct's own size, so that it may grow at the end.
pub fn is_size_field(name: &str) -> bool {
    matches!(name, "Size" | "StructSize")
}
