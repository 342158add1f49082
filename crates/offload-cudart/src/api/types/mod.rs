//! The types and constants, with NVIDIA's names and values. A struct has the fields that mean something here.

mod attribute;
mod choices;
mod error;
mod flags;
mod graphs;
mod images;
mod properties;
mod records;

pub use attribute::*;
pub use choices::*;
pub use error::*;
pub use flags::*;
pub use graphs::*;
pub use images::*;
pub use properties::*;
pub use records::*;
