//! Clang's OpenMP image for a CPU: an ordinary shared object whose kernels are plain functions.
//!
//! It has no mark of its own. What tells it from just any library is that it is linked with
//! `-Bsymbolic`, which is also what keeps two loaded copies from sharing their variables.

use object::LittleEndian as Le;
use object::elf::{self, FileHeader64};
use object::read::elf::{Dyn, FileHeader, SectionHeader, Sym};
use offload_kernel_abi::TABLE_SYMBOL;

use crate::cpu::NOTE_SECTION;

/// What an image exports, without the compiler's own tables.
#[derive(Debug, Default)]
pub struct Exports {
    /// The names of its functions.
    pub functions: Vec<String>,
    /// Its variables.
    pub variables: Vec<Variable>,
}

/// An exported variable.
#[derive(Debug)]
pub struct Variable {
    /// Its symbol name.
    pub name: String,
    /// Its size in bytes.
    pub size: usize,
    /// False if it is in read-only memory once it is loaded.
    pub writable: bool,
}

/// The exports of `image`, if it is a complete x86-64 image of this kind.
pub fn exports(image: &[u8]) -> Option<Exports> {
    let header = FileHeader64::<Le>::parse(image).ok()?;
    let is_library = header.e_type(Le) == elf::ET_DYN && header.e_machine(Le) == elf::EM_X86_64;
    crate::elf::segments(image).ok().filter(|_| is_library)?;
    let sections = header.sections(Le, image).ok()?;
    let (dynamic, _) = sections.dynamic(Le, image).ok()??;
    let is_symbolic = |entry: &elf::Dyn64<Le>| {
        entry.d_tag(Le) == elf::DT_SYMBOLIC
            || entry.d_tag(Le) == elf::DT_FLAGS && entry.d_val(Le) & DF_SYMBOLIC != 0
    };
    let is_ours = sections.section_by_name(Le, NOTE_SECTION.as_bytes()).is_some();
    if is_ours || !dynamic.iter().any(is_symbolic) {
        return None;
    }
    let segments = header.program_headers(Le, image).ok()?;
    let is_relro = |address: u64| {
        let mut relro = segments.iter().filter(|it| it.p_type.get(Le) == elf::PT_GNU_RELRO);
        relro.any(|it| address.wrapping_sub(it.p_vaddr.get(Le)) < it.p_memsz.get(Le))
    };
    let symbols = sections.symbols(Le, image, elf::SHT_DYNSYM).ok()?;
    let mut exports = Exports::default();
    for (index, symbol) in symbols.enumerate() {
        let Some(section) = symbols.symbol_section(Le, symbol, index).ok()? else { continue };
        let name = String::from_utf8_lossy(symbols.symbol_name(Le, symbol).ok()?).into_owned();
        match symbol.st_type() {
            // A damaged image of olcc's must not pass for one of these.
            _ if name == TABLE_SYMBOL => return None,
            _ if name.starts_with(".offloading.") => {}
            elf::STT_FUNC => exports.functions.push(name),
            elf::STT_OBJECT => {
                let flags = sections.section(section).ok()?.sh_flags(Le);
                let writable = flags.contains(elf::SHF_WRITE) && !is_relro(symbol.st_value(Le));
                exports.variables.push(Variable {
                    name,
                    size: symbol.st_size(Le) as usize,
                    writable,
                });
            }
            _ => {}
        }
    }
    Some(exports)
}

const DF_SYMBOLIC: u64 = 2;
