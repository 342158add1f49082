//! Our header and our Rust declarations, against LLVM 22.1's header as bindgen reads it.

use quote::ToTokens;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use syn::{Fields, FnArg, ForeignItem, Item, Type};

/// Each name that a file declares, and what it declares it to be.
type Declarations = BTreeMap<String, String>;

fn ours(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn llvms_header() -> PathBuf {
    let output = Command::new("llvm-config-22").arg("--includedir").output().expect("llvm-22");
    let header =
        Path::new(str::from_utf8(&output.stdout).unwrap().trim()).join("offload/OffloadAPI.h");
    assert!(header.is_file(), "install liboffload-22-dev");
    header
}

fn header(path: &Path) -> Declarations {
    let bindings = bindgen::builder()
        .header(path.to_string_lossy())
        // LLVM's header forgets this one.
        .clang_args(["-include", "stdbool.h"])
        .allowlist_item("(olx?|OLX?_).*")
        .default_enum_style(bindgen::EnumVariation::NewType { is_bitfield: false, is_global: true })
        .prepend_enum_name(false)
        .generate_comments(false)
        .formatter(bindgen::Formatter::None)
        .generate()
        .unwrap();
    declarations(&bindings.to_string())
}

/// A type without module paths or the names of parameters.
fn spelled(ty: &Type) -> String {
    match ty {
        Type::Ptr(pointer) => {
            let access = if pointer.mutability.is_some() { "mut" } else { "const" };
            format!("*{access} {}", spelled(&pointer.elem))
        }
        Type::BareFn(function) => {
            signature(function.inputs.iter().map(|it| &it.ty), &function.output)
        }
        Type::Path(path) => {
            let last = path.path.segments.last().unwrap();
            match &last.arguments {
                syn::PathArguments::AngleBracketed(inner) => match &inner.args[0] {
                    syn::GenericArgument::Type(inner) => {
                        format!("{}<{}>", last.ident, spelled(inner))
                    }
                    other => panic!("unexpected {}", other.to_token_stream()),
                },
                _ => last.ident.to_string().replace("c_uint", "u32"),
            }
        }
        other => other.to_token_stream().to_string(),
    }
}

fn signature<'a>(parameters: impl Iterator<Item = &'a Type>, output: &syn::ReturnType) -> String {
    let result = if let syn::ReturnType::Type(_, ty) = output { spelled(ty) } else { "()".into() };
    format!("fn({}) -> {result}", parameters.map(spelled).collect::<Vec<_>>().join(", "))
}

fn declarations(source: &str) -> Declarations {
    let mut found = Declarations::new();
    for item in syn::parse_file(source).unwrap().items {
        match item {
            // Bindgen's assertions of sizes, alignments and offsets. They start with the type's name.
            Item::Const(item) if item.ident == "_" => {
                let facts = item.expr.to_token_stream().to_string();
                found.insert(facts.split('"').nth(1).unwrap().to_owned(), facts);
            }
            Item::Const(item) => {
                let value = format!("{} = {}", spelled(&item.ty), item.expr.to_token_stream());
                found.insert(item.ident.to_string(), value);
            }
            Item::Type(item) => drop(found.insert(item.ident.to_string(), spelled(&item.ty))),
            Item::Struct(item) if !item.ident.to_string().ends_with("_impl_t") => {
                let repr = item.attrs.iter().find(|it| it.path().is_ident("repr")).unwrap();
                let fields = item
                    .fields
                    .iter()
                    .map(|it| (it.ident.to_token_stream().to_string(), spelled(&it.ty)));
                assert!(!matches!(item.fields, Fields::Unit));
                let layout = format!("{} {:?}", repr.to_token_stream(), fields.collect::<Vec<_>>());
                found.insert(item.ident.to_string(), layout);
            }
            Item::ForeignMod(block) => {
                for item in block.items {
                    let ForeignItem::Fn(function) = item else { continue };
                    let parameters = function.sig.inputs.iter().filter_map(|input| match input {
                        FnArg::Typed(typed) => Some(&*typed.ty),
                        FnArg::Receiver(_) => None,
                    });
                    found.insert(
                        function.sig.ident.to_string(),
                        signature(parameters, &function.sig.output),
                    );
                }
            }
            _ => {}
        }
    }
    found
}

fn assert_same(ours: &Declarations, theirs: &Declarations) {
    for name in ours.keys().chain(theirs.keys()) {
        assert_eq!(ours.get(name), theirs.get(name), "{name}");
    }
}

#[test]
fn our_header_declares_exactly_what_llvms_does() {
    let theirs = header(&llvms_header());
    assert_eq!(theirs.values().filter(|what| what.starts_with("fn(")).count(), 2 * 35);
    assert!(theirs["Size of ol_kernel_launch_size_args_t"].contains("Offset of field"));
    let mut ours = header(&ours("include/offload/OffloadAPI.h"));
    // The two additions tell our other headers which level they are over, and clients that they exist.
    assert_eq!(ours.remove("OL_API_LEVEL").as_deref(), Some("u32 = 22"));
    assert_eq!(ours.remove("OLX_EXTENSIONS").as_deref(), Some("u32 = 1"));
    assert_same(&ours, &theirs);
}

#[test]
fn our_rust_declarations_match_llvms_header() {
    let mut rust = declarations(
        &std::fs::read_to_string(ours("crates/offload-sys/src/generated.rs")).unwrap(),
    );
    rust.retain(|name, _| !name.to_lowercase().starts_with("olx"));
    let mut theirs = header(&llvms_header());
    // The same `repr` and fields make the same layout. The rest is of no use outside C.
    let only_in_c = ["Size of ", "_params_t", "_LAST", "_FORCE_UINT32"];
    theirs.retain(|name, _| !only_in_c.iter().any(|part| name.contains(part)));
    assert_same(&rust, &theirs);
}
