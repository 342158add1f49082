//! A loader's view of a 64-bit little-endian ELF file: its segments and their notes.

use std::ops::Range;

use crate::Error;
use crate::reader::Reader;

pub(crate) const X86_64: u16 = 62;
pub(crate) const AARCH64: u16 = 183;
pub(crate) const CUDA: u16 = 190;
pub(crate) const AMDGPU: u16 = 224;

pub(crate) const PT_LOAD: u32 = 1;
const PT_NOTE: u32 = 4;
const PROGRAM_HEADER_BYTES: usize = 56;

/// The fields of the file header that describe sections, which `strip` rewrites.
pub(crate) const SECTION_FIELDS: [Range<usize>; 2] = [40..48, 58..64];

/// The `e_machine` of an ELF file.
pub(crate) fn machine(bytes: &[u8]) -> Option<u16> {
    bytes.starts_with(b"\x7fELF").then(|| Reader::at(bytes, 18).u16().ok())?
}

pub(crate) struct Segment {
    pub kind: u32,
    /// Its place in the file, checked to lie inside it.
    pub range: Range<usize>,
}

/// Lists the segments, after checking that the file is complete.
pub(crate) fn segments(bytes: &[u8]) -> Result<Vec<Segment>, Error> {
    let mut header = Reader::at(bytes, 32);
    let (program_headers, section_headers) = (header.size()?, header.size()?);
    header.take(8)?;
    let (count, section_size, section_count) = (header.u16()?, header.u16()?, header.u16()?);
    Reader::at(bytes, section_headers)
        .take(usize::from(section_size) * usize::from(section_count))?;

    let table =
        Reader::at(bytes, program_headers).take(usize::from(count) * PROGRAM_HEADER_BYTES)?;
    table
        .chunks(PROGRAM_HEADER_BYTES)
        .map(|entry| {
            let (offset, size) = (Reader::at(entry, 8).size()?, Reader::at(entry, 32).size()?);
            Reader::at(bytes, offset).take(size)?;
            Ok(Segment { kind: Reader::at(entry, 0).u32()?, range: offset..offset + size })
        })
        .collect()
}

/// The place in the file of the contents of the first note with the given owner and type.
pub(crate) fn find_note(
    bytes: &[u8],
    segments: &[Segment],
    owner: &[u8],
    kind: u32,
) -> Option<Range<usize>> {
    segments.iter().filter(|segment| segment.kind == PT_NOTE).find_map(|segment| {
        let mut notes = Reader::at(&bytes[..segment.range.end], segment.range.start);
        loop {
            let (name_size, size) = (notes.u32().ok()? as usize, notes.u32().ok()? as usize);
            let found_kind = notes.u32().ok()?;
            let name = &notes.take(name_size.next_multiple_of(4)).ok()?[..name_size];
            let start = notes.position();
            notes.take(size.next_multiple_of(4)).ok()?;
            if name == owner && found_kind == kind {
                return Some(start..start + size);
            }
        }
    })
}
