//! Finds the kernels of a CPU image that call nothing outside it, and so cannot reach libomp.
//!
//! It does not decode instructions. Every byte is taken for the start of one, so it sees all real
//! calls and jumps and some imagined ones. An imagined one only costs a kernel its short cut.

use super::{Symbol, symbols};
use object::LittleEndian;
use object::elf::{FileHeader64, SHF_EXECINSTR, STT_FUNC};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use std::collections::{BTreeMap, BTreeSet};

/// A longer chain of calls is not followed.
const MAX_DEPTH: usize = 32;

struct Code<'a> {
    /// The executable sections, by address.
    sections: Vec<(u64, &'a [u8])>,
    /// The size of each function, by address.
    functions: BTreeMap<u64, u64>,
    /// Whether a function stays inside the image. False while it is being examined.
    verdicts: BTreeMap<u64, bool>,
}

/// The names of such kernels.
pub fn self_contained_kernels(image: &[u8]) -> BTreeSet<Vec<u8>> {
    let sections = FileHeader64::<LittleEndian>::parse(image)
        .and_then(|header| header.section_headers(LittleEndian, image))
        .unwrap_or_default()
        .iter()
        .filter(|section| section.sh_flags(LittleEndian).0 & SHF_EXECINSTR.0 != 0)
        .filter_map(|it| Some((it.sh_addr(LittleEndian), it.data(LittleEndian, image).ok()?)));
    let extent = |(symbol, _): (&Symbol, _)| {
        let (address, size) = (symbol.st_value(LittleEndian), symbol.st_size(LittleEndian));
        (symbol.st_type() == STT_FUNC && size > 0).then_some((address, size))
    };
    let mut code = Code {
        sections: sections.collect(),
        functions: symbols(image, true).chain(symbols(image, false)).filter_map(extent).collect(),
        verdicts: BTreeMap::new(),
    };
    symbols(image, true)
        .filter(|(_, name)| name.starts_with(b"__omp_offloading_"))
        .filter(|(symbol, _)| code.stays_inside(symbol.st_value(LittleEndian), 0))
        .map(|(_, name)| name.to_vec())
        .collect()
}

impl<'a> Code<'a> {
    /// The code from `address` to the end of its section.
    fn at(&self, address: u64) -> Option<&'a [u8]> {
        self.sections.iter().find_map(|&(start, bytes)| {
            bytes.get(address.checked_sub(start)? as usize..).filter(|rest| !rest.is_empty())
        })
    }

    /// Whether control stays in the image from `address` on. A stub for an import is in no function.
    fn stays_inside(&mut self, address: u64, depth: usize) -> bool {
        let function = self.functions.range(..=address).next_back();
        let Some((&start, &size)) = function.filter(|&(start, &size)| address - start < size)
        else {
            return false;
        };
        if let Some(&verdict) = self.verdicts.get(&start) {
            return verdict;
        }
        let body = self.at(start).and_then(|rest| rest.get(..size as usize));
        let Some(body) = body.filter(|_| depth < MAX_DEPTH) else { return false };
        self.verdicts.insert(start, false);
        let verdict = (0..body.len()).all(|offset| {
            let target = |length: usize, distance: i64| {
                start.wrapping_add((offset + length) as u64).wrapping_add_signed(distance)
            };
            let far = |length, bytes| Some(target(length, i32::from_le_bytes(bytes).into()));
            let target = match body[offset..] {
                // A near call or jump through a register or memory.
                [0xff, operand, ..] if matches!(operand >> 3 & 7, 2 | 4) => return false,
                [0xe8 | 0xe9, a, b, c, d, ..] => far(5, [a, b, c, d]),
                [0x0f, 0x80..=0x8f, a, b, c, d, ..] => far(6, [a, b, c, d]),
                // A short jump only leaves a function as a tail call.
                [0xeb | 0x70..=0x7f, distance, ..] => Some(target(2, (distance as i8).into()))
                    .filter(|target| self.functions.contains_key(target)),
                _ => None,
            };
            let leaves = |&to: &u64| to.wrapping_sub(start) >= size && self.at(to).is_some();
            target.filter(leaves).is_none_or(|to| self.stays_inside(to, depth + 1))
        });
        self.verdicts.insert(start, verdict);
        verdict
    }
}
