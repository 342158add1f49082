//! Builds the vector executor's code, in which the threads of a tile are SIMD lanes.
//!
//! [`legality`] picks the kernels, [`prepare`] rewrites each and cuts it at its barriers, and
//! then, for each tile that [`tiles`] asks for, [`analysis`] finds how values and branches vary
//! across the lanes, [`schedule`] orders the instructions and [`emit`] writes the function that runs whole groups.

mod analysis;
pub mod budget;
mod emit;
mod extremes;
pub mod legality;
mod opaque;
mod prepare;
mod schedule;
mod tiles;
mod tune;

use std::collections::{BTreeSet, HashMap};

use offload_kernel_abi::{Isa, Variant};

use self::budget::Budget;
use super::Unit;
use super::scalar::Kernel;
use crate::ir::Linkage;
use crate::{Error, Options, Remark};

/// Tidies the emitter's output. The scalar code was optimised already, so this is mostly about
/// turning variables into registers and hoisting what all tiles have in common.
const CLEAN_UP: &str = "function(unreachableblockelim,mem2reg,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,\
    jump-threading,simplifycfg,loop-mssa(licm),early-cse<memssa>,\
    instcombine<no-verify-fixpoint>,adce,simplifycfg)";

/// The code for one instruction set.
pub struct Code {
    pub isa: Isa,
    pub object: Vec<u8>,
    /// By the kernel's name.
    pub kernels: HashMap<String, KernelCode>,
}

pub struct KernelCode {
    /// Each with the symbol of its entry point, the preferred first. There is none if the kernel is
    /// over its budget.
    pub variants: Vec<(String, Variant)>,
    /// For its regions.
    pub budget: Budget,
    /// The slow operations of the preferred variant.
    pub remarks: BTreeSet<Remark>,
}

/// Compiles `kernels`, all of which [`legality`] accepts, from the scalar module in `bitcode`.
pub fn compile(
    bitcode: &[u8],
    kernels: &[(&Kernel, Budget)],
    isa: Isa,
    options: &Options,
) -> Result<Code, Error> {
    let unit = Unit::new(bitcode, isa, options)?;
    let style = isa;
    #[cfg(feature = "testing")]
    let style =
        if options.shortcuts.emulate_avx512 && isa == Isa::Avx2 { Isa::Avx512 } else { style };
    let stage = |name: &str| format!("{isa:?}-{name}").to_lowercase();

    let prepared: Vec<_> = kernels
        .iter()
        .map(|(kernel, budget)| {
            // A kernel that may get a warp of two rows may get a flat one too.
            let all_shapes = budget.allows_tile(tiles::FLAT_WARP);
            prepare::run(&unit, unit.function(&kernel.symbol), style, all_shapes)
        })
        .collect();
    if options.dump_folder.is_some() || cfg!(debug_assertions) {
        unit.checkpoint(&stage("regions"))?;
    }
    let scalar_functions = unit.module.defined_functions();

    let compile_kernel = |(&(kernel, budget), forms): (&(&Kernel, Budget), &prepare::Forms)| {
        let mut code = KernelCode { variants: Vec::new(), budget, remarks: BTreeSet::new() };
        let best = forms.packed.as_ref().unwrap_or(&forms.usual);
        let Some(within) = budget.for_regions(best).filter(|it| it.allows_isa(isa)) else {
            return (kernel.name.clone(), code);
        };
        code.budget = within;
        let mut tiles = tiles::choose(best, style);
        let preferred = tiles[0];
        tiles.retain(|&tile| {
            tile == preferred || budget.allows_tile(tile) && within.allows_tile(tile)
        });
        if within.is_lean() || forms.packed.is_some() {
            tiles = tiles::with_exact_twins(&tiles);
        }
        tiles.retain(|&tile| !within.borrows(tile, style));
        #[cfg(feature = "testing")]
        let tiles = match options.shortcuts.one_tile {
            true => vec![tiles[kernel.name.bytes().map(usize::from).sum::<usize>() % tiles.len()]],
            false => tiles,
        };
        for (index, tile) in tiles.into_iter().enumerate() {
            let symbol = stage(&index.to_string()) + "." + &kernel.symbol;
            let prepared = forms.for_tile(tile);
            let emitted = emit::kernel(unit.module, &symbol, kernel, prepared, tile, style, within);
            let variant = Variant {
                isa,
                tile,
                entry: 0,
                tile_bytes: emitted.tile_bytes,
                has_barriers: prepared.regions.len() > 1,
                interleaves_groups: prepared.interleaves_groups,
            };
            code.variants.push((symbol, variant));
            if index == 0 {
                code.remarks = emitted.remarks;
            }
        }
        (kernel.name.clone(), code)
    };
    let kernels = kernels.iter().zip(&prepared).map(compile_kernel).collect();

    // The reference executor's object defines all that the scalar module did.
    let variables = unit.module.globals().into_iter().filter(|global| !global.is_declaration());
    for symbol in scalar_functions.into_iter().map(|function| function.0).chain(variables) {
        match symbol.linkage() {
            Linkage::LLVMAppendingLinkage => symbol.erase_global(),
            _ => symbol.set_linkage(Linkage::LLVMAvailableExternallyLinkage),
        }
    }
    unit.module.strip_debug_info();
    unit.run("elim-avail-extern");
    unit.checkpoint(&stage("emitted"))?;
    unit.run(CLEAN_UP);
    opaque::expand(unit.module, style, isa);
    tune::run(unit.module, style);
    if isa == Isa::Avx512 {
        extremes::run(unit.module);
    }
    if options.dump_folder.is_some() {
        unit.checkpoint(&stage("final"))?;
    }
    Ok(Code { isa, object: unit.emit()?, kernels })
}
