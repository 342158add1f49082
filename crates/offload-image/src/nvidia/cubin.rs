//! Cubins: ELF files, with facts about each kernel in sections of tagged records.
//!
//! NVIDIA documents neither the flags nor the records. These values are what ptxas 12.9 and 13.5
//! write, and the tests hold them against both.

use super::{Arch, Contents, Scope};
use crate::reader::{field, range};
use crate::{Error, Result, invalid};
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as Le, SectionIndex};

/// In a symbol's `st_other`: the function is a kernel.
const STO_CUDA_ENTRY: u8 = 0x10;
/// In `.nv.info.KERNEL`: one parameter, and the same where they take more than 4 KiB.
const PARAMETER: u8 = 0x17;
const WIDE_PARAMETER: u8 = 0x45;
/// In `.nv.compat`: the code runs on exactly its own architecture.
const EXACT_ARCH: u8 = 0x09;
/// The one record format whose value is a length, with that many bytes following.
const FORMAT_SIZED: u8 = 4;
/// Names may share bytes, so a small file could otherwise hold gigabytes of them.
const NAME_BYTES_PER_FILE_BYTE: usize = 8;

type Sections<'a> = SectionTable<'a, FileHeader64<Le>>;

pub(super) fn is_cubin(image: &[u8]) -> bool {
    crate::elf::machine(image) == Some(crate::elf::CUDA)
}

fn damaged(cause: object::Error) -> Error {
    invalid!("the cubin is cut short or damaged: {cause}")
}

fn parse(cubin: &[u8]) -> Result<(&FileHeader64<Le>, Sections<'_>)> {
    let header = FileHeader64::<Le>::parse(cubin).map_err(damaged)?;
    Ok((header, header.sections(Le, cubin).map_err(damaged)?))
}

pub(super) fn arch(cubin: &[u8]) -> Result<Arch> {
    let (header, sections) = parse(cubin)?;
    let flags = header.e_flags(Le).0;
    let (sm, exact) = match header.e_ident.abi_version {
        ..8 => (flags & 0xff, flags & 0x800 != 0),
        8.. => {
            let compat = sections.section_by_name(Le, b".nv.compat");
            let records = compat.map_or(Ok(&[][..]), |(_, section)| section.data(Le, cubin));
            let records = split_records(records.map_err(damaged)?)?;
            let marked = records.iter().any(|it| it[1] == EXACT_ARCH && field(it, 2, 2) != 0);
            (flags >> 8 & 0xff, flags & 0x8 != 0 || marked)
        }
    };
    Ok(Arch { sm, scope: if exact { Scope::Exact } else { Scope::Portable } })
}

pub(super) fn contents(cubin: &[u8]) -> Result<Contents> {
    let (header, sections) = parse(cubin)?;
    if !is_cubin(cubin) || header.e_type(Le) != elf::ET_EXEC {
        return Err(invalid!("the cubin is not an executable; link it with nvlink first"));
    }
    for segment in header.program_headers(Le, cubin).map_err(damaged)? {
        if segment.data(Le, cubin).is_err() {
            return Err(invalid!("the cubin is cut short or damaged: a segment lies outside it"));
        }
    }

    let mut budget = cubin.len() * NAME_BYTES_PER_FILE_BYTE;
    let mut spend = |bytes: usize| {
        budget = budget.checked_sub(bytes).ok_or_else(|| invalid!("the cubin's parts overlap"))?;
        Ok::<(), Error>(())
    };
    let mut contents = Contents::default();
    let symbols = sections.symbols(Le, cubin, elf::SHT_SYMTAB).map_err(damaged)?;
    for symbol in symbols.iter().filter(|symbol| !symbol.is_undefined(Le)) {
        let name = symbols.symbol_name(Le, symbol).map_err(damaged)?;
        spend(name.len())?;
        if symbol.st_type() != elf::STT_FUNC {
            let section = sections.section(SectionIndex(symbol.st_shndx(Le).0.into()));
            let home = section.and_then(|it| sections.section_name(Le, it)).unwrap_or_default();
            spend(home.len())?;
            let is_visible = !symbol.is_local()
                && symbol.st_type() != elf::STT_SECTION
                && [&b".nv.global"[..], b".nv.constant"].iter().any(|it| home.starts_with(it));
            contents.note_variable(name, is_visible.then_some(symbol.st_size(Le) as usize));
        } else if symbol.st_other().0 & STO_CUDA_ENTRY != 0 {
            contents.note_kernel(String::from_utf8_lossy(name).into_owned(), Vec::new());
        }
    }
    for section in sections.iter() {
        let name = sections.section_name(Le, section).map_err(damaged)?;
        spend(name.len())?;
        // Shared memory and zeroed globals take no room in the file, whatever their section type.
        if [&b".nv.shared"[..], b".nv.merc.nv.shared"].iter().any(|start| name.starts_with(start)) {
            continue;
        }
        let records = section.data(Le, cubin).map_err(damaged)?;
        let kernel = name.strip_prefix(b".nv.info.").map(String::from_utf8_lossy);
        if let Some(kernel) = kernel.filter(|kernel| contents.parameters.contains_key(&**kernel)) {
            spend(records.len())?;
            contents.note_kernel(kernel.into(), parameters(records)?);
        }
    }
    for symbol in symbols.iter().filter(|symbol| !symbol.is_undefined(Le)) {
        contents.note_layout(symbols.symbol_name(Le, symbol).map_err(damaged)?);
    }
    Ok(contents)
}

/// The offset and size of each parameter, in order.
fn parameters(records: &[u8]) -> Result<Vec<(usize, usize)>> {
    let mut found = Vec::new();
    for record in split_records(records)?.into_iter().filter(|record| record.len() >= 16) {
        let size = match record[1] {
            PARAMETER => field(record, 14, 2) >> 2,
            WIDE_PARAMETER => field(record, 12, 2),
            _ => continue,
        };
        found.push((field(record, 10, 2) as usize, size as usize));
    }
    found.sort_unstable();
    if found.windows(2).any(|pair| pair[0].0 + pair[0].1 > pair[1].0) {
        return Err(invalid!("the cubin is damaged: the parameters of a kernel overlap"));
    }
    Ok(found)
}

/// Each record is a format, a tag and a 16-bit value, and then any payload.
fn split_records(mut rest: &[u8]) -> Result<Vec<&[u8]>> {
    let mut records = Vec::new();
    while !rest.is_empty() {
        let cut = || invalid!("the cubin is damaged: a record runs past the end of its section");
        let head = range(rest, 0, 4).ok_or_else(cut)?;
        let payload = if head[0] == FORMAT_SIZED { field(head, 2, 2) as usize } else { 0 };
        let (record, after) = rest.split_at_checked(head.len() + payload).ok_or_else(cut)?;
        records.push(record);
        rest = after;
    }
    Ok(records)
}
