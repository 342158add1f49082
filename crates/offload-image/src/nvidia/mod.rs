//! Code for NVIDIA GPUs: PTX and cubins, alone or inside fatbins and bundles.
//!
//! The driver takes an image with no length, so everything that it will follow is checked here
//! first. It is only ever given one plain PTX text or cubin, whatever that was packed in.

mod arch;
mod cubin;
mod fatbin;
mod ptx;

pub use arch::{Arch, Scope};

use crate::inventory::inventory;
use crate::{Result, bundle, invalid};
use fatbin::Packing;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// The two things that the driver loads, the better one last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// Text, which the driver compiles for its own GPU or any later one.
    Ptx,
    /// Machine code for one generation of GPUs.
    Cubin,
}

/// One PTX text or cubin in an image, of which only the header has been read.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// Which of the two it is.
    pub form: Form,
    /// What it was compiled for.
    pub arch: Arch,
    bytes: &'a [u8],
    packing: Packing,
}

/// A [`Code`], unpacked and checked.
#[derive(Debug)]
pub struct Module<'a> {
    /// The cubin, or the PTX with no final NUL.
    pub bytes: Cow<'a, [u8]>,
    /// What is in it.
    pub contents: Contents,
}

/// What a loader must know about a module and cannot ask every driver.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// For each kernel, where its last parameter ends in a C struct of them.
    pub argument_bytes: BTreeMap<String, usize>,
    /// For each kernel, the offset and size of each parameter in that struct.
    pub parameters: BTreeMap<String, Vec<(usize, usize)>>,
    /// The kernels that have a parameter aligned to more than 16 bytes.
    ///
    /// NVIDIA's assembler aligns within a bank of constants, where the parameters start at an odd
    /// multiple of as little as 16. So the GPU may want these at other offsets than C has them.
    pub over_aligned: BTreeSet<String>,
    /// The size of each global or constant variable that is visible, and not the toolchain's own.
    pub variables: BTreeMap<String, usize>,
    /// The variables that hold the constructors' addresses, by ascending priority.
    pub constructors: Vec<String>,
    /// The same for destructors.
    pub destructors: Vec<String>,
}

/// The code in `image` that runs on a GPU of compute capability `sm`, such as 90, best first.
/// If there is none, the error says what the image holds and what the GPU needs.
pub fn choose(image: &[u8], sm: u32) -> Result<Vec<Code<'_>>> {
    let mut codes = Vec::new();
    if bundle::is_bundle(image) {
        for member in bundle::members(image)? {
            codes.extend(list(member.image)?);
        }
    } else {
        codes = list(image)?;
    }
    codes.retain(|code| code.arch.runs_on(code.form, sm));
    if codes.is_empty() {
        return Err(invalid!(
            "the image is {}; this device needs a cubin for sm_{sm}, or PTX for sm_{sm} or \
             earlier (olcc --target sm_{sm}), or LLVM IR for nvptx64",
            inventory(image)
        ));
    }
    codes.sort_by_key(|code| Reverse((code.form, code.arch)));
    Ok(codes)
}

/// The code in a PTX text, cubin or fatbin. Anything else holds none.
pub fn list(image: &[u8]) -> Result<Vec<Code<'_>>> {
    // The driver would not take one, and no other format starts like that.
    let image = crate::without_byte_order_mark(image);
    let plain = |form, arch| vec![Code { form, arch, bytes: image, packing: Packing::Plain }];
    Ok(if fatbin::is_fatbin(image) {
        fatbin::list(image)?
    } else if cubin::is_cubin(image) {
        plain(Form::Cubin, cubin::arch(image)?)
    } else if ptx::is_ptx(image) {
        plain(Form::Ptx, ptx::arch(image)?)
    } else {
        Vec::new()
    })
}

impl<'a> Code<'a> {
    /// Unpacks and checks the whole of it.
    pub fn open(&self) -> Result<Module<'a>> {
        let mut bytes = self.packing.unpack(self.bytes)?;
        let mut contents = match self.form {
            Form::Cubin => cubin::contents(&bytes)?,
            Form::Ptx => {
                let length = ptx::text(&bytes)?.len();
                match &mut bytes {
                    Cow::Borrowed(bytes) => *bytes = &bytes[..length],
                    Cow::Owned(bytes) => bytes.truncate(length),
                }
                ptx::contents(&bytes)?
            }
        };
        // The sort is stable, so equal priorities keep the order of the source.
        contents.constructors.sort_by_key(|name| priority(name));
        contents.destructors.sort_by_key(|name| priority(name));
        Ok(Module { bytes, contents })
    }
}

impl fmt::Display for Code<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            Form::Ptx => write!(f, "PTX for {}", self.arch),
            Form::Cubin => write!(f, "a cubin for {}", self.arch),
        }
    }
}

/// Starts the name of a variable that tells the C layout of a kernel's parameters, which a cubin would
/// otherwise lose. The offsets and the end follow, each with a `_` before it, then `$` and the kernel.
const LAYOUT_NOTE: &str = "__olcc_arguments";

/// The kernel in which clang calls the constructors.
pub const CONSTRUCTORS: &str = "nvptx$device$init";
/// The same for destructors.
pub const DESTRUCTORS: &str = "nvptx$device$fini";

impl Contents {
    /// The names of the kernels, without the toolchain's own.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        let names = self.parameters.keys().map(String::as_str);
        names.filter(|name| ![CONSTRUCTORS, DESTRUCTORS].contains(name))
    }

    fn note_kernel(&mut self, name: String, parameters: Vec<(usize, usize)>) {
        let end = parameters.last().map_or(0, |(offset, size)| offset + size);
        self.argument_bytes.insert(name.clone(), end);
        self.parameters.insert(name, parameters);
    }

    /// PTX that, added to this module's, keeps [`Self::over_aligned`] in a cubin made from it.
    pub fn layout_notes(&self) -> String {
        let note = |kernel: &String| {
            let offsets = self.parameters[kernel].iter().map(|(offset, _)| offset);
            let numbers = offsets.chain([&self.argument_bytes[kernel]]);
            let numbers: String = numbers.map(|number| format!("_{number}")).collect();
            format!(".visible .global .b8 {LAYOUT_NOTE}{numbers}${kernel};\n")
        };
        self.over_aligned.iter().map(note).collect()
    }

    /// Takes a kernel's layout from a variable's name, if that is a well-formed note.
    fn note_layout(&mut self, name: &[u8]) -> Option<()> {
        let note = str::from_utf8(name).ok()?.strip_prefix(LAYOUT_NOTE)?.strip_prefix('_')?;
        let (numbers, kernel) = note.split_once('$')?;
        let numbers = numbers.split('_').map(|number| number.parse::<u16>().ok().map(usize::from));
        let mut offsets = numbers.collect::<Option<Vec<_>>>().filter(|it| it.is_sorted())?;
        let end = offsets.pop()?;
        let sizes = self.parameters.get(kernel)?.iter().map(|&(_, size)| size);
        let parameters: Vec<_> = offsets.iter().copied().zip(sizes.clone()).collect();
        if sizes.len() != offsets.len() || parameters.iter().any(|(at, size)| at + size > end) {
            return None;
        }
        self.note_kernel(kernel.into(), parameters);
        self.over_aligned.insert(kernel.into());
        Some(())
    }

    /// Lists a variable, by what it is for. It has a `size` if it is visible.
    fn note_variable(&mut self, name: &[u8], size: Option<usize>) {
        let name = String::from_utf8_lossy(name);
        if name.starts_with("__init_array_object_") {
            self.constructors.push(name.into());
        } else if name.starts_with("__fini_array_object_") {
            self.destructors.push(name.into());
        } else if let Some(size) = size.filter(|_| !is_toolchain_variable(&name)) {
            self.variables.insert(name.into(), size);
        }
    }
}

/// Whether clang or olcc made the variable for the loader. Both do so for AMD's GPUs too.
pub(crate) fn is_toolchain_variable(name: &str) -> bool {
    let starts = ["__init_array_", "__fini_array_", "__olcc_", "__oclc_", "__hip_cuid_"];
    starts.iter().any(|start| name.starts_with(start))
}

/// The number that ends the name of a constructor's or destructor's variable.
fn priority(name: &str) -> u32 {
    name.rsplit('_').next().and_then(|digits| digits.parse().ok()).unwrap_or(u32::MAX)
}
