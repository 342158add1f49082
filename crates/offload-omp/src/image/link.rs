//! Edits a CPU image before it is loaded, so that its imports go where the device needs them.

use super::{Symbol, imported, symbols};
use crate::loader;
use crate::report::Result;
use crate::runtime::MAX_DEVICES;
use object::LittleEndian;
use object::elf::{FileHeader64, SHN_ABS, STT_FUNC, STT_OBJECT, STV_HIDDEN};
use object::read::elf::Sym;
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::mem::offset_of;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The addresses of a loaded image's functions and variables, by name.
pub type Exports = BTreeMap<Vec<u8>, usize>;

/// Points each import for which `resolve` has an address there. It becomes an absolute local
/// symbol, which the loader does not look up among the host's.
///
/// `omp_get_device_num` and `omp_is_initial_device` are made to answer for device `number`. libomp
/// would answer for the host, on the calling thread and on every thread that the region starts.
pub fn bind_imports(
    image: &mut [u8],
    number: usize,
    mut resolve: impl FnMut(&[u8]) -> Result<Option<usize>>,
) -> Result {
    let mut edits = Vec::new();
    for (symbol, name) in imported(image) {
        let function: Option<extern "C" fn() -> c_int> = match name {
            b"omp_get_device_num" => Some(CONSTANTS.as_flattened()[number]),
            b"omp_is_initial_device" => Some(constant::<0, 0>),
            _ => None,
        };
        let address = function.map_or_else(|| resolve(name), |it| Ok(Some(it as usize)))?;
        let entry = symbol as *const _ as usize - image.as_ptr() as usize;
        edits.extend(address.map(|address| (entry, address)));
    }
    for (entry, address) in edits {
        let mut write =
            |at: usize, bytes: &[u8]| image[entry + at..][..bytes.len()].copy_from_slice(bytes);
        write(offset_of!(Symbol, st_other), &[STV_HIDDEN.0]);
        write(offset_of!(Symbol, st_shndx), &SHN_ABS.0.to_le_bytes());
        write(offset_of!(Symbol, st_value), &address.to_le_bytes());
    }
    Ok(())
}

/// Tells one copy of an image from all others. liboffload gives no function's address, so the
/// copy has to be found among the loader's objects.
pub struct Mark(u64);

impl Mark {
    /// Writes a new mark as the ELF image's entry point, for which a shared object has no use.
    pub fn put_on(image: &mut [u8]) -> Self {
        // No real entry point is this high.
        static NEXT: AtomicU64 = AtomicU64::new(1 << 63);
        let (mark, at) =
            (NEXT.fetch_add(1, Relaxed), offset_of!(FileHeader64<LittleEndian>, e_entry));
        image[at..][..size_of::<u64>()].copy_from_slice(&mark.to_le_bytes());
        Self(mark)
    }

    /// What the marked image defines for others, now that it is loaded. Clang hides an image's
    /// functions, so those come from the full symbol table, where they follow any `static` namesake.
    pub fn exports(&self, image: &[u8]) -> Option<Exports> {
        let bias = loader::bias_of(self.0)?;
        let is_own = |(symbol, _): &(&Symbol, _)| {
            matches!(symbol.st_type(), STT_FUNC | STT_OBJECT)
                && !symbol.is_undefined(LittleEndian)
                && symbol.st_shndx(LittleEndian) != SHN_ABS
        };
        let place = |(symbol, name): (&Symbol, &[u8])| {
            (name.to_vec(), bias.wrapping_add(symbol.st_value(LittleEndian) as usize))
        };
        let functions = symbols(image, false).filter(|it| it.0.st_type() == STT_FUNC);
        Some(functions.chain(symbols(image, true)).filter(is_own).map(place).collect())
    }
}

extern "C" fn constant<const ROW: c_int, const COLUMN: c_int>() -> c_int {
    ROW * 16 + COLUMN
}

macro_rules! constants {
    ($($row:literal)*) => { [$(constants!($row: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] };
    ($row:literal: $($column:literal)*) => { [$(constant::<$row, $column>),*] };
}

/// For each device number, a function that returns it.
static CONSTANTS: [[extern "C" fn() -> c_int; 16]; MAX_DEVICES / 16] = constants!(0 1 2 3 4 5 6 7);
