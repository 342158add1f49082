//! Turns PTX or LLVM IR into an image that a device can load.
//!
//! The library has no compiler in it. It runs `olcc`, and keeps the result in a cache of the user's
//! own. Nothing here takes a lock, so a slow compilation holds up no other thread, and a `fork` in
//! the middle of one leaves the child free to start its own.

mod cache;
mod environment;
mod locate;
mod olcc;
mod process;

pub use environment::Environment;
pub use offload_kernel_abi::Isa;

use cache::{Cache, Key};
use offload_hal::error;
use olcc::Olcc;
use std::fmt;

/// What to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target<'a> {
    /// The CPU device, with vector code for this instruction set alone. It takes PTX, and IR for
    /// `nvptx64`.
    Cpu(Isa),
    /// PTX for an NVIDIA GPU of this compute capability, such as 90. It takes IR for `nvptx64`.
    Ptx(u32),
    /// A code object for this AMD GPU, such as `gfx90a:xnack+`. It takes IR for `amdgcn`.
    Amd(&'a str),
}

/// Why there is no image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The input is at fault. This is what `olcc` said about it.
    Input(String),
    /// `olcc`, or something that it needs, is missing or broken.
    Tool(String),
    /// An environment variable has a value that cannot be used.
    Setting(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Input(message) | Self::Tool(message) | Self::Setting(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for offload_hal::Error {
    fn from(cause: Error) -> Self {
        match cause {
            Error::Input(_) => error!(InvalidBinary, "does not compile: {cause}"),
            Error::Tool(_) => error!(CompileFailure, "must be compiled, but {cause}"),
            Error::Setting(_) => error!(InvalidValue, "must be compiled, but {cause}"),
        }
        .about("ProgData")
    }
}

/// Compiles one PTX text, or one module of LLVM IR as text or bitcode. A cache that cannot be used
/// costs time and is never an error.
pub fn compile(image: &[u8], target: Target<'_>) -> Result<Vec<u8>, Error> {
    compile_in(&Environment::of_process(), image, target)
}

/// The same, with the environment variables as they were at some earlier time.
pub fn compile_in(
    environment: &Environment,
    image: &[u8],
    target: Target<'_>,
) -> Result<Vec<u8>, Error> {
    let olcc = Olcc::new(locate::olcc(environment)?, target, environment);
    let (Some(cache), Some(identity)) = (Cache::open(environment)?, olcc.identity()) else {
        return olcc.run(image);
    };
    let key = Key::of(&[&identity, image]);
    if let Some(known) = cache.read(&key) {
        return Ok(known);
    }
    let built = olcc.run(image)?;
    // After an upgrade in the meantime, the result may be the work of either compiler.
    if olcc.identity() == Some(identity) {
        cache.write(&key, &built);
    }
    Ok(built)
}
