//! Reading a cubin.

use super::{Contents, Kernel, MAX_THREADS, Refusal, Variable, number};
use crate::options::OPTIONS;
use crate::status::*;
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::collections::BTreeMap;
use std::slice;

/// What sm_90 and later keep for themselves at the start of a kernel's shared memory.
const RESERVED_SHARED: usize = 1024;

/// The file, up to the end of its later header table.
///
/// # Safety
///
/// The file must be whole.
pub unsafe fn extent<'a>(file: *const u8) -> &'a [u8] {
    // SAFETY: the caller vouches for the header, and for what that points to.
    unsafe {
        let get = |offset, size| number(slice::from_raw_parts(file, 64), offset, size).unwrap_or(0);
        let segments_end = get(32, 8) + get(54, 2) * get(56, 2);
        slice::from_raw_parts(file, segments_end.max(get(40, 8) + get(58, 2) * get(60, 2)))
    }
}

pub fn read(bytes: &[u8]) -> std::result::Result<Contents, Refusal> {
    let invalid = || (INVALID_IMAGE, String::new());
    let file = ElfFile64::<LittleEndian>::parse(bytes).map_err(|_| invalid())?;
    let has_new_layout = bytes[8] >= 8;
    let sm = u32::from(bytes[if has_new_layout { 49 } else { 48 }]);
    // CUDA 12 knows the new layout only for the GPUs that came with it.
    let is_too_new = has_new_layout && sm < 100 && OPTIONS.driver < 13000;
    if number(bytes, 18, 2) != Some(190) || is_too_new {
        return Err(invalid());
    }
    if sm / 10 != OPTIONS.sm / 10 || sm > OPTIONS.sm {
        return Err((NO_BINARY_FOR_GPU, String::new()));
    }
    contents(&file, sm).ok_or_else(invalid)
}

fn contents(file: &ElfFile64<LittleEndian>, sm: u32) -> Option<Contents> {
    let (mut kernels, mut variables) = (Vec::new(), Vec::new());
    for symbol in file.symbols() {
        let Some(section) = symbol.section_index() else { continue };
        let (name, section) = (symbol.name().ok()?, file.section_by_index(section).ok()?);
        let is_variable = [".nv.global", ".nv.constant"]
            .iter()
            .any(|start| section.name().is_ok_and(|name| name.starts_with(start)));
        if symbol.kind() == SymbolKind::Data && is_variable {
            let (start, size) = (symbol.address() as usize, symbol.size() as usize);
            let initial =
                section.data().ok()?.get(start..start + size).unwrap_or_default().to_vec();
            variables.push(Variable { name: name.into(), size, initial });
        } else if symbol.elf_symbol().st_other.0 & 0x10 != 0 {
            kernels.push(kernel(file, name, sm)?);
        }
    }
    Some((kernels, variables))
}

fn kernel(file: &ElfFile64<LittleEndian>, name: &str, sm: u32) -> Option<Kernel> {
    let mut records = file.section_by_name(&format!(".nv.info.{name}"))?.data().ok()?;
    let (mut parameters, mut max_threads) = (BTreeMap::new(), MAX_THREADS);
    while let [format, tag, _, _, rest @ ..] = records {
        let size = if *format == 4 { number(records, 2, 2)? } else { 0 };
        let get = |offset, size| number(rest, offset, size);
        match tag {
            0x05 | 0x10 => max_threads = get(0, 4)? * get(4, 4)? * get(8, 4)?,
            0x17 => drop(parameters.insert(get(4, 2)?, (get(6, 2)?, get(10, 2)? >> 2))),
            // Used instead when the parameters take more than 4 KiB.
            0x45 => drop(parameters.insert(get(4, 2)?, (get(6, 2)?, get(8, 2)?))),
            _ => {}
        }
        records = rest.get(size..)?;
    }
    let shared = file.section_by_name(&format!(".nv.shared.{name}")).map_or(0, |s| s.size());
    let reserved = if sm >= 90 { RESERVED_SHARED } else { 0 };
    Some(Kernel {
        name: name.into(),
        parameters: parameters.into_values().collect(),
        static_shared: (shared as usize).saturating_sub(reserved),
        max_threads,
    })
}
