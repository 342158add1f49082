//! Turns the YAML in `api-spec/` into every public declaration of the library.
//!
//! [`Sources`] reads the files, [`Spec::parse`] checks them, and [`generate`] gives the text of each
//! output. Formatting and writing are left to `cargo xtask gen`. Generated code only lists calls
//! into hand-written helpers; no rule about the API lives in an emitter.

mod check;
mod emit;
mod level;
mod model;
mod rules;
mod sources;

pub use emit::{Output, generate};
pub use level::Level;
pub use model::{Enum, Function, Spec, is_size_field};
pub use sources::{Sources, SpecError};
