//! Fatbins: NVIDIA's container of cubins and PTX texts, each perhaps compressed.
//!
//! NVIDIA does not document the layout. It is what `fatbinary` 13.5 writes, and the tests hold it
//! against that tool.

use super::{Arch, Code, Form, Scope};
use crate::reader::{field, range};
use crate::{Result, invalid};
use std::borrow::Cow;
use std::io::Read;

const MAGIC: [u8; 4] = [0x50, 0xed, 0x55, 0xba];
const HEADER_BYTES: u64 = 16;
const ENTRY_BYTES: u64 = 64;
const KIND_PTX: u64 = 1;
const KIND_CUBIN: u64 = 2;
const FLAG_LZ4: u64 = 1 << 13;
const FLAG_ZSTD: u64 = 1 << 15;
const FLAG_EXACT: u64 = 1 << 20;
const FLAG_FAMILY: u64 = 1 << 21;

/// The most that one compressed entry may grow to.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// The most that LZ4 can make of one byte.
const MAX_LZ4_RATIO: u64 = 255;

/// How an entry is stored, and its size when unpacked.
#[derive(Clone, Copy, Debug)]
pub(super) enum Packing {
    Plain,
    Lz4(u64),
    Zstd(u64),
}

pub(super) fn is_fatbin(image: &[u8]) -> bool {
    image.starts_with(&MAGIC)
}

pub(super) fn list(fatbin: &[u8]) -> Result<Vec<Code<'_>>> {
    let cut = || invalid!("the fatbin is cut short or damaged: an entry runs past its end");
    let header = range(fatbin, 0, HEADER_BYTES).ok_or_else(cut)?;
    let mut rest = range(fatbin, field(header, 6, 2), field(header, 8, 8)).ok_or_else(cut)?;
    let mut codes = Vec::new();
    while !rest.is_empty() {
        let entry = range(rest, 0, ENTRY_BYTES).ok_or_else(cut)?;
        let start = field(entry, 4, 4).max(ENTRY_BYTES);
        let padded = range(rest, start, field(entry, 8, 8)).ok_or_else(cut)?;
        rest = &rest[start as usize + padded.len()..];

        let form = match field(entry, 0, 2) {
            KIND_PTX => Form::Ptx,
            KIND_CUBIN => Form::Cubin,
            _ => continue,
        };
        let has = |flag| field(entry, 40, 8) & flag != 0;
        let scope = match (has(FLAG_EXACT), has(FLAG_FAMILY)) {
            (true, _) => Scope::Exact,
            (_, true) => Scope::Family,
            _ => Scope::Portable,
        };
        let packed = || range(padded, 0, field(entry, 16, 4)).ok_or_else(cut);
        let (packing, bytes) = match (has(FLAG_LZ4), has(FLAG_ZSTD)) {
            (true, _) => (Packing::Lz4(field(entry, 56, 8)), packed()?),
            (_, true) => (Packing::Zstd(field(entry, 56, 8)), packed()?),
            _ => (Packing::Plain, padded),
        };
        codes.push(Code {
            form,
            arch: Arch { sm: field(entry, 28, 4) as u32, scope },
            bytes,
            packing,
        });
    }
    Ok(codes)
}

impl Packing {
    pub(super) fn unpack(self, packed: &[u8]) -> Result<Cow<'_, [u8]>> {
        let (unpacked, size) = match self {
            Self::Plain => return Ok(Cow::Borrowed(packed)),
            Self::Lz4(size) | Self::Zstd(size) if size > MAX_UNPACKED_BYTES => {
                return Err(invalid!(
                    "an entry of the fatbin unpacks to {size} bytes; the limit is \
                     {MAX_UNPACKED_BYTES}"
                ));
            }
            Self::Lz4(size) => (unpack_lz4(packed, size), size),
            Self::Zstd(size) => (unpack_zstd(packed, size), size),
        };
        let whole = unpacked.filter(|bytes| bytes.len() as u64 == size);
        whole.map(Cow::Owned).ok_or_else(|| {
            invalid!("an entry of the fatbin does not unpack to the {size} bytes that it declares")
        })
    }
}

fn unpack_lz4(packed: &[u8], size: u64) -> Option<Vec<u8>> {
    let room = size.min(packed.len() as u64 * MAX_LZ4_RATIO);
    lz4_flex::block::decompress(packed, room as usize).ok()
}

fn unpack_zstd(packed: &[u8], size: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let decoder = ruzstd::decoding::StreamingDecoder::new(packed).ok()?;
    decoder.take(size + 1).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
