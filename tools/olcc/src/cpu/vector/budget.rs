//! Decides how much code a kernel gets, by its size.
//!
//! Nearly all of a build goes to LLVM's code generator, once for each tile, instruction set and second
//! copy. The larger a kernel is, the more of its rarely used forms it goes without. Another form, or the
//! reference executor, stands in.

use offload_kernel_abi::{Isa, Layout, Tile, Variant};

use super::analysis::Spread;
use super::prepare::Prepared;
use crate::Options;
use crate::cpu::primitive::Primitive;
use crate::ir::{Function, Opcode, Value};

/// The sizes, in instructions of one thread, up to which a kernel gets...
///
/// Baseline code, which its narrow registers make the dearest, warps in groups of any width, a tile of 128, and
/// fast accesses at the edges of an array.
pub const SMALL: usize = 256;
/// Tiles that only make groups of some shapes faster, unmasked code for groups of any width, and large tables in registers.
const MEDIUM: usize = 640;
/// Unmasked copies of its nested branches, and tiles of several registers. A larger kernel has
/// parallelism enough of its own.
pub const LARGE: usize = 1500;
/// AVX-512 code beside its AVX2 code, and any unmasked copies of its branches.
const HUGE: usize = 6000;
/// Vector code.
pub const MAX_SIZE: usize = 100_000;
/// In a module with more instructions, no kernel gets baseline code.
const SMALL_MODULE: usize = 2048;

/// With a larger table, a gather is as fast as a pick from AVX-512's registers. For AVX2 that is so from 128 bytes on.
pub const MAX_TABLE_BYTES: u64 = 1024;

/// Each stop costs the code to keep and restore all of a thread's values, for each tile. With regions of
/// more instructions than this, LLVM would take minutes over a kernel that mostly waits anyway.
const MAX_SIZE_WITH_STOPS: usize = 20_000;

/// How many of `instructions` make machine code, near enough.
pub fn size(instructions: impl Iterator<Item = Value>) -> usize {
    instructions.filter(|&it| !it.is(Opcode::LLVMFreeze) && Spread::of(it).is_none()).count()
}

#[derive(Clone, Copy)]
pub struct Budget {
    pub size: usize,
    reads_y: bool,
    is_in_small_module: bool,
    /// The instruction set whose code may not be missing, and whether no other has any.
    needed_isa: Isa,
    is_only_isa: bool,
    is_unlimited: bool,
    /// Announcements take most of such a kernel's time, so forms that are only faster gain little.
    is_checked: bool,
}

impl Budget {
    /// `module_size` is the sum of the sizes of all kernels.
    pub fn new(kernel: Function, module_size: usize, options: &Options) -> Self {
        let body = kernel.instructions();
        let is_unlimited = false;
        #[cfg(feature = "testing")]
        let is_unlimited = is_unlimited || !options.shortcuts.keeps_budget;
        Self {
            size: size(body.iter().copied()),
            reads_y: body.iter().any(|&it| Primitive::ThreadId(1).is_called_by(it)),
            is_in_small_module: module_size <= SMALL_MODULE,
            needed_isa: options.isa.unwrap_or(Isa::detect().min(Isa::Avx2)),
            is_only_isa: options.isa.is_some(),
            is_unlimited,
            is_checked: options.check,
        }
    }

    /// The same once regions have copied parts of the kernel. There is none if that made too much.
    pub fn for_regions(self, kernel: &Prepared) -> Option<Self> {
        let size = size(kernel.instructions());
        (!kernel.has_stops() || size <= MAX_SIZE_WITH_STOPS).then_some(Self { size, ..self })
    }

    fn is_within(self, limit: usize) -> bool {
        self.is_unlimited || self.size <= limit
    }

    pub fn allows_isa(self, isa: Isa) -> bool {
        match isa {
            _ if isa == self.needed_isa || self.is_unlimited => true,
            _ if self.is_checked => false,
            Isa::Baseline => self.is_small() && self.is_in_small_module,
            Isa::Avx2 => true,
            Isa::Avx512 => self.is_within(HUGE),
        }
    }

    /// Whether to build a tile other than the preferred one.
    pub fn allows_tile(self, tile: Tile) -> bool {
        match tile.layout {
            Layout::Flat => {
                self.reads_y || self.is_within(if self.is_checked { LARGE } else { SMALL })
            }
            Layout::Exact | Layout::Warp => self.is_within(MEDIUM),
            Layout::Rectangle => true,
        }
    }

    pub fn is_small(self) -> bool {
        self.is_within(SMALL)
    }

    /// Whether groups that no tile fits exactly get only masked code, and AVX2's.
    pub fn is_lean(self) -> bool {
        !self.is_within(MEDIUM)
    }

    /// Whether that is all that `tile` is for. Flat tiles are never worth a second copy of anything.
    pub fn is_last_resort(self, tile: Tile) -> bool {
        tile.layout == Layout::Flat || tile.layout == Layout::Rectangle && self.is_lean()
    }

    /// Whether `isa` goes without `tile`, since AVX2's serves it too.
    pub fn borrows(self, tile: Tile, isa: Isa) -> bool {
        self.is_last_resort(tile) && isa == Isa::Avx512 && !self.is_only_isa && !self.is_unlimited
    }

    /// Whether `tile` has room for code that looks at a gather's addresses.
    pub fn inspects_gathers(self, tile: Tile) -> bool {
        self.copies() > 1 && !self.is_last_resort(tile)
    }

    /// The largest table to pick from in registers. Beyond 128 bytes that takes much more code than a gather.
    pub fn table_bytes(self, isa: Isa) -> u64 {
        match isa {
            Isa::Baseline => 0,
            Isa::Avx512 if !self.is_lean() => MAX_TABLE_BYTES,
            _ => 128,
        }
    }

    /// How many times a region's size its second copies may add.
    pub fn copies(self) -> usize {
        [(LARGE, 3), (HUGE, 1)]
            .into_iter()
            .find(|it| self.is_within(it.0) && !self.is_checked)
            .map_or(0, |it| it.1)
    }
}

/// What a kernel that has these `variants` goes without, as `olcc -v` says it.
pub fn omissions(variants: &[Variant], within: Budget, options: &Options) -> Vec<&'static str> {
    let lacks = |isa| {
        options.isa.is_none()
            && crate::ir::Machine::ISAS.contains(&isa)
            && variants.iter().all(|it| it.isa != isa)
    };
    let all = [
        (
            lacks(Isa::Baseline),
            "reference executor on a processor without AVX2, unless built with --isa baseline",
        ),
        (
            variants.iter().all(|it| it.tile.fits_exactly()),
            "reference executor in some groups whose width is no multiple of 32",
        ),
        (
            lacks(Isa::Avx512),
            "AVX2 code on a processor with AVX-512, unless built with --isa avx512",
        ),
        (
            within.is_lean() && variants.iter().any(|it| it.tile.layout == Layout::Rectangle),
            "masked code in some groups whose width is no multiple of 32",
        ),
        (within.copies() == 0, "branches run under masks even where all lanes agree"),
    ];
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, what)| what).collect()
}
