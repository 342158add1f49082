//! Replays a file of random kernels that were compiled, and had their results noted, elsewhere.

use anyhow::{Result, bail};
use kernel_runner::Recording;

fn main() -> Result<()> {
    let [_, file] = &Vec::from_iter(std::env::args_os())[..] else {
        bail!("usage: replay-kernels FILE");
    };
    let census = Recording::read(file.as_ref())?.replay()?;
    println!("{census}");
    census.check()
}
