//! What `olcc --list` prints: an image's targets, with the kernels and variables of each.

use std::fmt::Write;

use offload_image::{Error, amd, bundle, cpu, nvidia};
use offload_kernel_abi::Role;

use crate::source::readable;

/// Describes any image that a device of liboffload loads, whichever compiler made it.
pub fn list(image: &[u8]) -> Result<String, String> {
    let describe = || {
        let images = match bundle::is_bundle(image) {
            true => bundle::members(image)?.iter().map(|member| member.image).collect(),
            false => vec![image],
        };
        let mut listing = Listing::default();
        images.into_iter().try_for_each(|image| listing.image(image))?;
        Ok::<_, Error>(listing.0)
    };
    describe().map_err(|cause| cause.to_string())
}

#[derive(Default)]
struct Listing(String);

impl Listing {
    fn image(&mut self, image: &[u8]) -> Result<(), Error> {
        if let Some(code) = amd::Code::read(image) {
            return self.amd(&code?);
        }
        let codes = nvidia::list(image)?;
        if codes.is_empty() {
            return self.cpu(image);
        }
        codes.iter().try_for_each(|code| self.nvidia(code))
    }

    fn cpu(&mut self, image: &[u8]) -> Result<(), Error> {
        let manifest = cpu::parse(image)?;
        self.target(
            "cpu",
            if manifest.checks != offload_kernel_abi::Checks::Nothing {
                "built with --check"
            } else {
                std::env::consts::ARCH
            },
        );
        let mut kernels: Vec<_> =
            manifest.kernels.iter().filter(|it| it.role == Role::Kernel).collect();
        kernels.sort_by_key(|kernel| &kernel.name);
        for kernel in kernels {
            let places = kernel.parameters.iter().map(|it| (it.offset as usize, it.size as usize));
            self.kernel(&kernel.name, places);
            self.limits(kernel.shared_bytes, kernel.max_group_threads);
            let executor = if kernel.variants.is_empty() { "reference" } else { "vector" };
            let _ = writeln!(self.0, "    executor: {executor}");
        }
        let mut globals: Vec<_> = manifest.globals.iter().collect();
        globals.sort_by_key(|global| &global.name);
        globals.into_iter().for_each(|global| self.global(&global.name, global.size as usize));
        Ok(())
    }

    fn nvidia(&mut self, code: &nvidia::Code) -> Result<(), Error> {
        let contents = code.open()?.contents;
        let form = if code.form == nvidia::Form::Ptx { "PTX" } else { "cubin" };
        self.target(&code.arch.to_string(), form);
        for name in contents.kernel_names() {
            self.kernel(name, contents.parameters[name].iter().copied());
        }
        contents.variables.iter().for_each(|(name, &size)| self.global(name, size));
        Ok(())
    }

    fn amd(&mut self, code: &amd::Code) -> Result<(), Error> {
        self.target(&code.arch.to_string(), &format!("code object version {}", code.version));
        for (name, kernel) in
            code.open()?.iter().filter(|(name, _)| !amd::is_toolchain_kernel(name))
        {
            self.kernel(name, kernel.parameters.iter().copied());
            self.limits(kernel.shared_bytes, kernel.max_group_threads);
        }
        code.variables()?.iter().for_each(|(name, &size)| self.global(name, size));
        Ok(())
    }

    fn target(&mut self, name: &str, form: &str) {
        let _ = writeln!(self.0, "target {} ({form})", printable(name));
    }

    fn kernel(&mut self, symbol: &str, parameters: impl Iterator<Item = (usize, usize)>) {
        let _ = writeln!(self.0, "  kernel {}", both_names(symbol));
        for (index, (offset, size)) in parameters.enumerate() {
            let _ = writeln!(self.0, "    argument {index}: offset {offset}, size {size}");
        }
    }

    fn limits(&mut self, shared_bytes: u32, threads: u32) {
        let _ = writeln!(self.0, "    static shared memory: {shared_bytes}");
        let _ = writeln!(self.0, "    most threads in a group: {threads}");
    }

    fn global(&mut self, symbol: &str, size: usize) {
        let _ = writeln!(self.0, "  global {}\n    size: {size}", both_names(symbol));
    }
}

fn both_names(symbol: &str) -> String {
    match readable(symbol) {
        name if name == symbol => printable(symbol),
        name => printable(&format!("{symbol} = {name}")),
    }
}

/// An image's names are anyone's text, and must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
