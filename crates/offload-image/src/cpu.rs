//! The CPU image: an ELF shared object with its [`Manifest`] in a note.
//!
//! The note holds the format version, a CRC-32 of all that a loader maps, and the manifest as
//! little-endian 32-bit words; strings and lists start with their length. The checksum keeps
//! damaged files away from `dlopen`. It is no defence against malice: an image is native code.
//!
//! The format grows in two ways. Each item of a list starts with its size, so fields that a runtime
//! can do without are appended to an item or to the manifest, and vector code for an instruction set
//! or a layout that it does not know is passed over. Anything else takes a new version.

use std::ops::Range;

use offload_kernel_abi::{
    Checks, GlobalInfo, Isa, KernelInfo, Layout, MAX_GROUP_THREADS, MAX_SHARED_BYTES, Manifest,
    Parameter, Role, Tile, VERSION, Variant,
};

use crate::inventory::inventory;
use crate::reader::Reader;
use crate::{Error, bundle, elf};

/// The section that the bytes from [`note`] belong in.
pub const NOTE_SECTION: &str = ".note.offload";
const NOTE_OWNER: &[u8; 8] = b"Offload\0";
const NOTE_KIND: u32 = 1;

const HOST_MACHINE: u16 = if cfg!(target_arch = "aarch64") { elf::AARCH64 } else { elf::X86_64 };

// An enumerator is stored as its position in one of these lists, so they only ever grow.
const ROLES: [Role; 3] = [Role::Kernel, Role::Constructor, Role::Destructor];
const ISAS: [Isa; 3] = [Isa::Baseline, Isa::Avx2, Isa::Avx512];
const LAYOUTS: [Layout; 4] = [Layout::Rectangle, Layout::Warp, Layout::Flat, Layout::Exact];
const CHECKS: [Checks; 3] = [Checks::Nothing, Checks::Kernels, Checks::Program];
const FLAGS: [bool; 2] = [false, true];

/// The member of a bundle that is for this CPU, or else `image` itself if that is no bundle.
pub fn select(image: &[u8]) -> Result<&[u8], Error> {
    if !bundle::is_bundle(image) {
        return Ok(image);
    }
    let mut images = bundle::members(image)?.into_iter().map(|member| member.image);
    images.find(|image| locate(image).is_ok()).ok_or_else(|| foreign(image))
}

/// Whether a member says that it is code for this CPU, intact or not.
pub(crate) fn is_meant_for_this_machine(member: &bundle::Member<'_>) -> bool {
    member.triple.starts_with(std::env::consts::ARCH)
        || elf::machine(member.image) == Some(HOST_MACHINE)
}

fn foreign(image: &[u8]) -> Error {
    Error(format!(
        "the image is {}; expected a CPU image built by olcc, or else PTX or LLVM IR for nvptx64",
        inventory(image)
    ))
}

/// Checks that `image` is an intact CPU image for this architecture, and reads its manifest.
pub fn parse(image: &[u8]) -> Result<Manifest, Error> {
    let (segments, note) = locate(image)?;
    let mut reader = Reader::at(&image[..note.end], note.start);
    let version = reader.u32()?;
    if !(1..=VERSION).contains(&version) {
        return Err(Error(format!(
            "the image has format version {version}, and this runtime reads 1 to {VERSION}"
        )));
    }
    if reader.u32()? != checksum(image, &segments, &note) {
        return Err(Error("the image is damaged: its checksum does not match".into()));
    }
    let manifest = read_manifest(&mut reader, version)?;
    if !is_consistent(&manifest) {
        return Err(malformed());
    }
    Ok(manifest)
}

/// The ELF note that carries `manifest`. Once it is linked in, [`seal`] completes the image.
pub fn note(manifest: &Manifest) -> Vec<u8> {
    let mut contents = Writer::default();
    contents.words(&[manifest.version, 0]);
    write_manifest(&mut contents, manifest);
    let mut note = Writer::default();
    note.words(&[NOTE_OWNER.len() as u32, contents.0.len() as u32, NOTE_KIND]);
    [&note.0[..], NOTE_OWNER, &contents.0].concat()
}

/// Writes the checksum into a freshly linked image.
pub fn seal(image: &mut [u8]) -> Result<(), Error> {
    let (segments, note) = locate(image)?;
    let sum = checksum(image, &segments, &note);
    image[checksum_field(&note)].copy_from_slice(&sum.to_le_bytes());
    Ok(())
}

fn locate(image: &[u8]) -> Result<(Vec<elf::Segment>, Range<usize>), Error> {
    let foreign = || foreign(image);
    if elf::machine(image) != Some(HOST_MACHINE) {
        return Err(foreign());
    }
    let segments = elf::segments(image)?;
    let note = elf::find_note(image, &segments, NOTE_OWNER, NOTE_KIND);
    Ok((segments, note.filter(|note| note.len() >= 8).ok_or_else(foreign)?))
}

fn checksum_field(note: &Range<usize>) -> Range<usize> {
    note.start + 4..note.start + 8
}

/// Covers the loaded segments, the first of which holds the ELF and program headers.
fn checksum(image: &[u8], segments: &[elf::Segment], note: &Range<usize>) -> u32 {
    let [first, second] = elf::SECTION_FIELDS;
    let holes = [first, second, checksum_field(note)];
    let mut hasher = crc32fast::Hasher::new();
    for segment in segments.iter().filter(|segment| segment.kind == elf::PT_LOAD) {
        let Range { mut start, end } = segment.range;
        for hole in &holes {
            if start <= hole.start && hole.end <= end {
                hasher.update(&image[start..hole.start]);
                start = hole.end;
            }
        }
        hasher.update(&image[start..end]);
    }
    hasher.finalize()
}

fn is_consistent(manifest: &Manifest) -> bool {
    let in_table = |index: u32| index < manifest.address_count;
    let is_sound = |Variant { tile, entry, .. }: &Variant| {
        in_table(*entry) && (1..=64).contains(&tile.columns) && (1..=64).contains(&tile.rows)
    };
    manifest.globals.iter().all(|global| in_table(global.address))
        && manifest.kernels.iter().all(|kernel| {
            in_table(kernel.reference)
                && kernel.shared_bytes as usize <= MAX_SHARED_BYTES
                && (1..=MAX_GROUP_THREADS).contains(&kernel.max_group_threads)
                && kernel.variants.iter().all(is_sound)
        })
}

fn malformed() -> Error {
    Error("the image is damaged: its manifest is malformed".into())
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn words(&mut self, words: &[u32]) {
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn choice<T: PartialEq>(&mut self, choices: &[T], value: T) {
        let position = choices.iter().position(|choice| *choice == value);
        self.words(&[position.expect("every enumerator is listed") as u32]);
    }

    fn string(&mut self, text: &str) {
        self.words(&[text.len() as u32]);
        self.0.extend(text.bytes());
        self.0.resize(self.0.len().next_multiple_of(4), 0);
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.words(&[items.len() as u32]);
        for item in items {
            let mut record = Self::default();
            write(&mut record, item);
            self.words(&[record.0.len() as u32]);
            self.0.extend(record.0);
        }
    }
}

fn write_manifest(out: &mut Writer, manifest: &Manifest) {
    out.words(&[manifest.address_count, manifest.stack_bytes, manifest.stack_reserve]);
    out.choice(&CHECKS, manifest.checks);
    out.list(&manifest.kernels, |out, kernel| {
        out.string(&kernel.name);
        out.choice(&ROLES, kernel.role);
        out.list(&kernel.parameters, |out, p| out.words(&[p.offset, p.size]));
        out.words(&[kernel.shared_bytes, kernel.max_group_threads, kernel.reference]);
        out.list(&kernel.variants, |out, variant| {
            out.choice(&ISAS, variant.isa);
            out.words(&[variant.tile.columns, variant.tile.rows]);
            out.choice(&LAYOUTS, variant.tile.layout);
            out.words(&[variant.entry, variant.tile_bytes]);
            out.choice(&FLAGS, variant.has_barriers);
            out.choice(&FLAGS, variant.interleaves_groups);
        });
        out.choice(&FLAGS, kernel.may_wait);
    });
    out.list(&manifest.globals, |out, global| {
        out.string(&global.name);
        out.words(&[global.address, global.size as u32, (global.size >> 32) as u32]);
        out.choice(&FLAGS, global.writable);
    });
}

fn read_choice<T: Copy>(reader: &mut Reader, choices: &[T]) -> Result<T, Error> {
    choices.get(reader.u32()? as usize).copied().ok_or_else(malformed)
}

fn read_string(reader: &mut Reader) -> Result<String, Error> {
    let length = reader.u32()? as usize;
    let bytes = &reader.take(length.next_multiple_of(4))?[..length];
    String::from_utf8(bytes.to_vec()).map_err(|_| malformed())
}

fn read_list<T>(
    reader: &mut Reader,
    read: impl Fn(&mut Reader) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let count = reader.u32()?;
    let read_record = |_| {
        let size = reader.u32()? as usize;
        read(&mut Reader::at(reader.take(size)?, 0))
    };
    (0..count).map(read_record).collect()
}

fn read_manifest(reader: &mut Reader, version: u32) -> Result<Manifest, Error> {
    Ok(Manifest {
        version,
        address_count: reader.u32()?,
        stack_bytes: reader.u32()?,
        stack_reserve: reader.u32()?,
        checks: read_choice(reader, &CHECKS)?,
        kernels: read_list(reader, |reader| read_kernel(reader, version))?,
        globals: read_list(reader, |reader| {
            Ok(GlobalInfo {
                name: read_string(reader)?,
                address: reader.u32()?,
                size: reader.u64()?,
                writable: read_choice(reader, &FLAGS)?,
            })
        })?,
    })
}

fn read_kernel(reader: &mut Reader, version: u32) -> Result<KernelInfo, Error> {
    let kernel = KernelInfo {
        name: read_string(reader)?,
        role: read_choice(reader, &ROLES)?,
        parameters: read_list(reader, |r| Ok(Parameter { offset: r.u32()?, size: r.u32()? }))?,
        shared_bytes: reader.u32()?,
        max_group_threads: reader.u32()?,
        reference: reader.u32()?,
        variants: read_list(reader, |r| read_variant(r, version))?.into_iter().flatten().collect(),
        may_wait: false,
    };
    // Version 1 does not say, but it has no vector code for a kernel in which it saw a wait.
    let may_wait =
        if version == 1 { kernel.variants.is_empty() } else { read_choice(reader, &FLAGS)? };
    Ok(KernelInfo { may_wait, ..kernel })
}

/// Gives `None` for code that only a later runtime can use.
fn read_variant(reader: &mut Reader, version: u32) -> Result<Option<Variant>, Error> {
    let (isa, columns, rows) = (ISAS.get(reader.u32()? as usize), reader.u32()?, reader.u32()?);
    let (layout, entry, tile_bytes) =
        (LAYOUTS.get(reader.u32()? as usize), reader.u32()?, reader.u32()?);
    let has_barriers = read_choice(reader, &FLAGS)?;
    let interleaves_groups = version >= 4 && read_choice(reader, &FLAGS)?;
    Ok(isa.zip(layout).map(|(&isa, &layout)| Variant {
        isa,
        tile: Tile { columns, rows, layout },
        entry,
        tile_bytes,
        has_barriers,
        interleaves_groups,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_later_compiler_adds_is_passed_over() {
        let (known, unknown) = (ISAS.len() as u32 - 1, ISAS.len() as u32);
        let mut out = Writer::default();
        out.list(&[(unknown, 5), (known, 6)], |out, &(isa, entry)| {
            out.words(&[isa, 32, 1, 0, entry, 0, 0, 0]);
            out.string("a field of the future");
        });
        let variants = read_list(&mut Reader::at(&out.0, 0), |r| read_variant(r, VERSION)).unwrap();
        let entries: Vec<_> = variants.iter().map(|it| it.map(|variant| variant.entry)).collect();
        assert_eq!(entries, [None, Some(6)]);
    }
}
