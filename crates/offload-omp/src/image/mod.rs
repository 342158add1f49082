//! What an image's symbols say about it, before it is loaded.

mod link;

pub use link::{Exports, Mark, bind_imports};

use crate::ol;
use object::elf::{SHF_WRITE, SHT_DYNSYM, SHT_SYMTAB, Sym64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian, elf::FileHeader64};
use offload_image::source;
use offload_sys::OLX_PLATFORM_BACKEND_CPU;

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

impl Imports {
    /// Adds those of an image that this one calls.
    pub fn include(&mut self, other: Self) {
        self.sees_team |= other.sees_team;
        self.sees_task |= other.sees_task;
        self.awaits_tasks |= other.awaits_tasks;
        self.sets_controls |= other.sets_controls;
    }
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

/// Whether liboffload would run `olcc` to load it on this device. Such an image is passed over. A
/// program that was built for GPUs alone expects the host where there is none, and the CPU device
/// takes clang's own image for the CPU however late that is listed.
pub fn needs_compiling(image: &[u8], device: ol::Device) -> bool {
    match device.backend() {
        Ok(OLX_PLATFORM_BACKEND_CPU) => matches!(source::for_cpu(image), Ok(Some(_))),
        _ => source::is_all_ir(image),
    }
}

/// Whether it has a client for LLVM's RPC server. LLVM's device runtime defines one, used or not.
pub fn has_rpc_client(image: &[u8]) -> bool {
    if image.starts_with(b"\x7fELF") {
        return symbols(image, true).chain(symbols(image, false)).any(|it| it.1 == RPC_CLIENT);
    }
    let is_separator = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"_$".contains(byte);
    image.split(is_separator).any(|word| word == RPC_CLIENT)
}

/// Whether an ELF image has this variable in a section that its code cannot write.
pub fn is_constant(image: &[u8], variable: &[u8]) -> bool {
    let in_constant_section = || {
        let (symbol, _) =
            symbols(image, true).chain(symbols(image, false)).find(|it| it.1 == variable)?;
        let sections =
            FileHeader64::<LittleEndian>::parse(image).ok()?.sections(LittleEndian, image).ok()?;
        let section = sections.iter().nth(symbol.st_shndx(LittleEndian).0.into())?;
        let name = sections.section_name(LittleEndian, section).ok()?;
        Some(
            !section.sh_flags(LittleEndian).contains(SHF_WRITE)
                || name.starts_with(b".data.rel.ro"),
        )
    };
    in_constant_section().unwrap_or(false)
}
