//! What `cargo xtask gen` writes from `api-spec/`.

#![allow(non_snake_case)]

pub mod api;
mod exports;
mod trace;
mod validate;
