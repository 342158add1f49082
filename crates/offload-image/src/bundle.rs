//! Several images in one file, in LLVM's offload-binary format.
//!
//! A bundle is a run of members, each with a versioned header, a table of named strings and one
//! image. `llvm-offload-binary` reads what we write, and we read what it writes.

use crate::reader::{field, range};
use crate::{Result, invalid};

const MAGIC: [u8; 4] = [0x10, 0xff, 0x10, 0xad];
const VERSION: u64 = 1;
const HEADER_BYTES: u64 = 32;
const ENTRY_BYTES: u64 = 40;
const STRING_BYTES: u64 = 16;
const ALIGNMENT: usize = 8;

/// The most strings in a member, and the most bytes in one that we look at.
const MAX_STRINGS: u64 = 256;
const MAX_STRING_BYTES: usize = 256;

/// Our own string: how many members were written together. The format has no total size, so
/// nothing else shows that a bundle was cut between two members.
const COUNT_KEY: &str = "olcc-members";

/// What sort of file a member is, by LLVM's numbers. Readers go by the image itself, since
/// `llvm-offload-binary` guesses this from a file name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An ELF file for a CPU or an AMD GPU.
    Object = 1,
    /// LLVM bitcode.
    Bitcode = 2,
    /// An ELF file for an NVIDIA GPU.
    Cubin = 3,
    /// PTX text.
    Ptx = 5,
}

/// One image of a bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member<'a> {
    /// Its target triple, or nothing if it names none.
    pub triple: &'a str,
    /// Its processor, such as `sm_90`, or nothing if it names none.
    pub arch: &'a str,
    /// The image.
    pub image: &'a [u8],
}

/// Whether the bytes start as a bundle does.
pub fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC)
}

/// The members of a bundle, in order.
pub fn members(bundle: &[u8]) -> Result<Vec<Member<'_>>> {
    let mut members = Vec::new();
    let mut expected = 1;
    let mut rest = bundle;
    // A bundle that was linked into a program as a section may be followed by zeros.
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        let bytes = member_bytes(&rest[start..], members.len())?;
        let Some((member, count)) = read_member(bytes) else {
            return Err(invalid!("member {} of the bundle points outside itself", members.len()));
        };
        members.push(member);
        expected = expected.max(count);
        rest = &rest[start + bytes.len()..];
    }
    if members.len() < expected {
        let found = members.len();
        return Err(invalid!("the bundle is cut short: it has {found} of {expected} members"));
    }
    Ok(members)
}

fn member_bytes(rest: &[u8], index: usize) -> Result<&[u8]> {
    let Some(header) = range(rest, 0, HEADER_BYTES).filter(|header| is_bundle(header)) else {
        return Err(invalid!("member {index} of the bundle has no complete header"));
    };
    let (version, size) = (field(header, 4, 4), field(header, 8, 8));
    if version != VERSION {
        return Err(invalid!("the bundle has format version {version}; expected {VERSION}"));
    }
    range(rest, 0, size.max(HEADER_BYTES)).ok_or_else(|| {
        invalid!("the bundle is cut short: member {index} has {} of {size} bytes", rest.len())
    })
}

/// A member, and how many members it says that its bundle has.
fn read_member(bytes: &[u8]) -> Option<(Member<'_>, usize)> {
    let entry = range(bytes, field(bytes, 16, 8), ENTRY_BYTES)?;
    let string_count = Some(field(entry, 16, 8)).filter(|&count| count <= MAX_STRINGS)?;
    let strings = range(bytes, field(entry, 8, 8), string_count * STRING_BYTES)?;
    let image = range(bytes, field(entry, 24, 8), field(entry, 32, 8))?;
    let (mut member, mut count) = (Member { triple: "", arch: "", image }, 0);
    for pair in strings.chunks_exact(STRING_BYTES as usize) {
        let value = || string(bytes, field(pair, 8, 8));
        match string(bytes, field(pair, 0, 8)) {
            Some("triple") => member.triple = value()?,
            Some("arch") => member.arch = value()?,
            Some(COUNT_KEY) => count = value()?.parse().ok()?,
            _ => {}
        }
    }
    Some((member, count))
}

fn string(bytes: &[u8], offset: u64) -> Option<&str> {
    let rest = bytes.get(usize::try_from(offset).ok()?..)?;
    let length = rest.iter().take(MAX_STRING_BYTES).position(|&byte| byte == 0)?;
    str::from_utf8(&rest[..length]).ok()
}

/// Packs images into a bundle.
pub fn write(members: &[(Kind, Member<'_>)]) -> Vec<u8> {
    let count = members.len().to_string();
    let mut bundle = Vec::new();
    for (kind, member) in members {
        let pairs = [["triple", member.triple], ["arch", member.arch], [COUNT_KEY, &count]];
        let table_at = HEADER_BYTES + ENTRY_BYTES;
        let text_at = table_at + STRING_BYTES * pairs.len() as u64;
        let (mut table, mut text) = (Vec::new(), Vec::new());
        for string in pairs.as_flattened() {
            table.push(text_at + text.len() as u64);
            text.extend(string.bytes().chain([0]));
        }
        text.resize(text.len().next_multiple_of(ALIGNMENT), 0);
        let image_at = text_at + text.len() as u64;
        let size = image_at + member.image.len().next_multiple_of(ALIGNMENT) as u64;

        let start = u64::from(u32::from_le_bytes(MAGIC)) | VERSION << 32;
        let header = [start, size, HEADER_BYTES, ENTRY_BYTES];
        let entry =
            [*kind as u64, table_at, pairs.len() as u64, image_at, member.image.len() as u64];
        bundle.extend(header.into_iter().chain(entry).chain(table).flat_map(u64::to_le_bytes));
        bundle.extend(text);
        bundle.extend(member.image);
        bundle.resize(bundle.len().next_multiple_of(ALIGNMENT), 0);
    }
    bundle
}
