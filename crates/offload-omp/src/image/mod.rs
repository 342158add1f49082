//! What an image's symbols say about it, before it is loaded.

mod calls;

pub use calls::self_contained_kernels;

use crate::runtime::MAX_DEVICES;
use object::elf::{SHN_ABS, SHT_DYNSYM, SHT_SYMTAB, STV_HIDDEN, Sym64};
use object::read::elf::{FileHeader, Sym};
use object::{LittleEndian, elf::FileHeader64};
use std::ffi::c_int;
use std::mem::offset_of;

type Symbol = Sym64<LittleEndian>;

const RPC_CLIENT: &[u8] = b"__llvm_rpc_client";

/// The parts of libomp that behave alike wherever they are called, as prefixes of their names.
const CONTEXT_FREE: [&str; 9] = [
    "omp_get_wtime",
    "omp_get_wtick",
    "omp_get_device_num",
    "omp_get_initial_device",
    "omp_get_num_devices",
    "omp_get_num_procs",
    "omp_is_initial_device",
    "__kmpc_atomic_",
    "__kmpc_flush",
];

/// The parts that can wait for, or run, other tasks of the current task or team.
const TASK_WAITS: [&str; 9] = [
    "__kmpc_omp_task",
    "__kmpc_omp_wait_deps",
    "__kmpc_task",
    "__kmpc_barrier",
    "__kmpc_cancel_barrier",
    "__kmpc_copyprivate",
    "__kmpc_reduce",
    "__kmpc_end_reduce",
    "GOMP_",
];

/// What a CPU image could learn from, or do to, the thread that runs it.
#[derive(Clone, Copy, Default)]
pub struct Imports {
    /// It can tell that it is inside a parallel region or a league of teams.
    pub sees_team: bool,
    /// It can tell that it is inside an explicit task.
    pub sees_task: bool,
    /// It can wait for tasks, which on the host's thread would include the host's.
    pub awaits_tasks: bool,
    /// It changes control variables.
    pub sets_controls: bool,
}

/// The entries of one symbol table, with their names. Empty unless the image is an ELF file.
fn symbols(image: &[u8], dynamic: bool) -> impl Iterator<Item = (&Symbol, &[u8])> {
    let kind = if dynamic { SHT_DYNSYM } else { SHT_SYMTAB };
    let table = FileHeader64::<LittleEndian>::parse(image)
        .and_then(|header| header.sections(LittleEndian, image))
        .and_then(|sections| sections.symbols(LittleEndian, image, kind))
        .unwrap_or_default();
    let names = table.strings();
    table.symbols().iter().filter_map(move |it| Some((it, it.name(LittleEndian, names).ok()?)))
}

fn imported(image: &[u8]) -> impl Iterator<Item = (&Symbol, &[u8])> {
    symbols(image, true).filter(|(symbol, _)| symbol.is_undefined(LittleEndian))
}

pub fn imports(image: &[u8]) -> Imports {
    if symbols(image, true).next().is_none() {
        // Its section headers were stripped, so it may import anything.
        return Imports {
            sees_team: true,
            sees_task: true,
            awaits_tasks: true,
            sets_controls: true,
        };
    }
    let mut found = Imports::default();
    for (_, name) in imported(image) {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|it| name.starts_with(it.as_bytes()));
        found.sees_team |=
            starts(&["omp_", "ompc_", "__kmpc_", "kmp_", "GOMP_"]) && !starts(&CONTEXT_FREE);
        found.sees_task |= starts(&["omp_in_explicit_task", "omp_in_final"]);
        found.awaits_tasks |= starts(&TASK_WAITS) && !name.ends_with(b"reduce_nowait");
        found.sets_controls |= starts(&["omp_set_", "ompc_set_"]) && !name.ends_with(b"_lock");
    }
    found
}

/// Whether its kernels would wait for LLVM's RPC server.
pub fn needs_rpc(image: &[u8]) -> bool {
    if image.starts_with(b"\x7fELF") {
        return symbols(image, true).chain(symbols(image, false)).any(|it| it.1 == RPC_CLIENT);
    }
    let is_separator = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"_$".contains(byte);
    image.split(is_separator).any(|word| word == RPC_CLIENT)
}

/// Makes a CPU image's `omp_get_device_num` and `omp_is_initial_device` answer for a device.
///
/// libomp would answer for the host, on the calling thread and on every thread that the region
/// starts. So those imports become absolute local symbols, which the loader does not look up.
pub fn bind_to_device(image: &mut [u8], number: usize) {
    let replacement = |(symbol, name): (&Symbol, &[u8])| {
        let function = match name {
            b"omp_get_device_num" => CONSTANTS.as_flattened()[number],
            b"omp_is_initial_device" => constant::<0, 0>,
            _ => return None,
        };
        Some((symbol as *const _ as usize - image.as_ptr() as usize, function as usize))
    };
    for (entry, function) in imported(image).filter_map(replacement).collect::<Vec<_>>() {
        let mut write =
            |at: usize, bytes: &[u8]| image[entry + at..][..bytes.len()].copy_from_slice(bytes);
        write(offset_of!(Symbol, st_other), &[STV_HIDDEN.0]);
        write(offset_of!(Symbol, st_shndx), &SHN_ABS.0.to_le_bytes());
        write(offset_of!(Symbol, st_value), &function.to_le_bytes());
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
