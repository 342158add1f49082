//! Checks what the runtime's loader follows without checking: segments, symbols and relocations.

use crate::nvidia::is_toolchain_variable;
use crate::{Error, Result, invalid};
use object::LittleEndian as Le;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym};
use std::collections::BTreeMap;

/// The end of the highest segment. The loader allocates and clears that much.
const MAX_LOADED_BYTES: u64 = 1 << 36;
const RELOCATION_BYTES: u64 = 8;

fn damaged(cause: impl std::fmt::Display) -> Error {
    invalid!("the code object is cut short or damaged: {cause}")
}

/// Gives the name of a symbol that the code object needs and does not define, if there is one.
pub(super) fn check(object: &[u8]) -> Result<Option<String>> {
    let header = FileHeader64::<Le>::parse(object).map_err(damaged)?;
    if header.e_type(Le) != elf::ET_DYN {
        return Err(invalid!("the code object is not linked; link it with ld.lld -shared"));
    }
    let mut loaded = 0..0;
    for segment in header.program_headers(Le, object).map_err(damaged)? {
        if segment.p_type(Le) == elf::PT_LOAD {
            let (start, size) = (segment.p_vaddr(Le), segment.p_memsz(Le));
            let end = start.saturating_add(size);
            if start < loaded.end || end > MAX_LOADED_BYTES || size < segment.p_filesz(Le) {
                return Err(damaged("a segment is out of order or too large"));
            }
            loaded = if loaded.is_empty() { start..end } else { loaded.start..end };
        }
    }
    let is_loaded = |at: u64, size| at >= loaded.start && at.saturating_add(size) <= loaded.end;

    let sections = header.sections(Le, object).map_err(damaged)?;
    let symbols = sections.symbols(Le, object, elf::SHT_DYNSYM).map_err(damaged)?;
    let mut undefined = None;
    for (index, symbol) in symbols.enumerate().skip(1) {
        match symbols.symbol_section(Le, symbol, index).map_err(damaged)? {
            Some(section) => {
                sections.section(section).map_err(damaged)?;
                if !is_loaded(symbol.st_value(Le), symbol.st_size(Le)) {
                    return Err(damaged("a symbol lies outside the segments"));
                }
            }
            None if symbol.is_undefined(Le) && !symbol.is_weak() => undefined = Some(symbol),
            None => {}
        }
    }
    // Tables may share bytes, so a small file could otherwise hold billions of entries.
    let mut budget = object.len();
    for section in sections.iter() {
        let bytes = section.data(Le, object).map_err(damaged)?.len();
        budget = budget.checked_sub(bytes).ok_or_else(|| damaged("sections overlap"))?;
        let relocations = section.rela(Le, object).map_err(damaged)?;
        // Those for a particular section are for debuggers.
        for entry in relocations.filter(|_| section.sh_info(Le) == 0).map_or(&[][..], |it| it.0) {
            let is_known = (entry.r_sym(Le, false) as usize) < symbols.len().max(1);
            if !is_known || !is_loaded(entry.r_offset(Le), RELOCATION_BYTES) {
                return Err(damaged("a relocation points outside the file"));
            }
        }
    }
    let name = undefined.map(|symbol| symbols.symbol_name(Le, symbol)).transpose();
    Ok(name.map_err(damaged)?.map(|name| String::from_utf8_lossy(name).into_owned()))
}

pub(super) fn variables(object: &[u8]) -> Result<BTreeMap<String, usize>> {
    let sections = FileHeader64::<Le>::parse(object).and_then(|it| it.sections(Le, object));
    let symbols = sections.and_then(|it| it.symbols(Le, object, elf::SHT_DYNSYM));
    let symbols = symbols.map_err(damaged)?;
    // Names may share bytes, too.
    let (mut found, mut budget) = (BTreeMap::new(), object.len() * 8);
    for symbol in symbols.iter().filter(|it| it.st_type() == elf::STT_OBJECT) {
        let name = String::from_utf8_lossy(symbols.symbol_name(Le, symbol).map_err(damaged)?);
        budget = budget.checked_sub(name.len()).ok_or_else(|| damaged("names overlap"))?;
        // A kernel's descriptor is an object as well.
        if !symbol.is_undefined(Le) && !name.ends_with(".kd") && !is_toolchain_variable(&name) {
            found.insert(name.into(), symbol.st_size(Le) as usize);
        }
    }
    Ok(found)
}
