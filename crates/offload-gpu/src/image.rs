//! Choosing among the codes in an image that fit a GPU.

use offload_hal::{Code, Error, Result, error};
use std::fmt::Display;

/// The error for an image that cannot be read, or has no code for the GPU.
pub fn invalid_image(cause: impl Display) -> Error {
    error!(InvalidBinary, "cannot be loaded on this GPU: {cause}").about("ProgData")
}

/// Loads the first of `codes` that the driver takes. An old driver may refuse the best, such as a
/// cubin that is newer than itself, and still take the next.
pub fn load_best<C, P>(
    codes: std::result::Result<Vec<C>, impl Display>,
    load: impl Fn(&C) -> Result<P>,
) -> Result<P> {
    let mut first_refusal = None;
    for code in codes.map_err(invalid_image)? {
        match load(&code) {
            Err(refusal) if refusal.code() == Code::InvalidBinary => {
                first_refusal.get_or_insert(refusal);
            }
            outcome => return outcome,
        }
    }
    Err(first_refusal.unwrap_or_else(|| error!(InvalidBinary, "the image holds no code")))
}
