//! Maths functions: our own, for every target, and the way to a GPU vendor's.
//!
//! [`vendor`] has clang call libdevice or OCML, and take their code if it is installed.
//! [`define_missing`] then serves whatever is left from the headers in this folder.

mod catalogue;
mod missing;
mod requests;
pub mod vendor;

pub use missing::define_missing;

use crate::Error;
use crate::clang::Clang;

const HEADERS: [(&str, &str); 9] = [
    ("angles.hpp", include_str!("angles.hpp")),
    ("bessel.hpp", include_str!("bessel.hpp")),
    ("exact.hpp", include_str!("exact.hpp")),
    ("gamma.hpp", include_str!("gamma.hpp")),
    ("library.hpp", include_str!("library.hpp")),
    ("maths.hpp", include_str!("maths.hpp")),
    ("polynomials.hpp", include_str!("polynomials.hpp")),
    ("power.hpp", include_str!("power.hpp")),
    ("special.h", include_str!("../../../../include/offload/cuda/offload/special.h")),
];

/// Writes the headers where a source in clang's folder finds them.
pub fn install_headers(clang: &Clang) -> Result<(), Error> {
    HEADERS.iter().try_for_each(|(name, text)| clang.write(name, text.as_bytes()).map(drop))
}
