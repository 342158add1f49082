//! The attributes of a kernel, and how many of its blocks run at once.

use super::*;
use crate::kernel::Kernel;
use crate::runtime::working;
use crate::unit;
use std::sync::atomic::Ordering::Relaxed;

#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncGetAttributes(
    attr: Option<&mut cudaFuncAttributes>,
    func: *const c_void,
) -> cudaError_t {
    call(|| {
        let (kernel, device) = (Kernel::get(func, working()?)?, working()?.properties()?);
        let arch = device.major * 10 + device.minor;
        answer(attr, "attr", || {
            Ok(cudaFuncAttributes {
                sharedSizeBytes: kernel.static_shared_bytes,
                maxThreadsPerBlock: kernel.max_threads as c_int,
                ptxVersion: arch,
                binaryVersion: arch,
                maxDynamicSharedSizeBytes: kernel.max_dynamic_bytes.load(Relaxed) as c_int,
                preferredShmemCarveout: kernel.carveout.load(Relaxed),
                ..Default::default()
            })
        })
    })
}

/// The name is mangled.
#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncGetName(
    name: Option<&mut *const c_char>,
    func: *const c_void,
) -> cudaError_t {
    call(|| answer(name, "name", || Ok(unit::kernel(func as usize)?.name().as_ptr())))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncSetAttribute(
    func: *const c_void,
    attr: MaybeUninit<cudaFuncAttribute>,
    value: c_int,
) -> cudaError_t {
    use cudaFuncAttribute::*;
    call(|| {
        let (kernel, device) = (Kernel::get(func, working()?)?, working()?.properties()?);
        let name = choice(attr, cudaFuncAttribute::from_repr, "attr")?;
        let range = match name {
            cudaFuncAttributeMaxDynamicSharedMemorySize => {
                0..=device.sharedMemPerBlockOptin.saturating_sub(kernel.static_shared_bytes)
                    as c_int
            }
            cudaFuncAttributePreferredSharedMemoryCarveout => -1..=100,
        };
        require!(
            range.contains(&value),
            cudaErrorInvalidValue,
            "value is {value}; expected {range:?}"
        );
        match name {
            cudaFuncAttributeMaxDynamicSharedMemorySize => {
                kernel.max_dynamic_bytes.store(value as usize, Relaxed)
            }
            cudaFuncAttributePreferredSharedMemoryCarveout => kernel.carveout.store(value, Relaxed),
        }
        Ok(())
    })
}

/// A hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncSetCacheConfig(
    func: *const c_void,
    cacheConfig: MaybeUninit<cudaFuncCache>,
) -> cudaError_t {
    call(|| {
        choice(cacheConfig, cudaFuncCache::from_repr, "cacheConfig")?;
        Kernel::get(func, working()?).map(drop)
    })
}

/// A hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaFuncSetSharedMemConfig(
    func: *const c_void,
    config: MaybeUninit<cudaSharedMemConfig>,
) -> cudaError_t {
    call(|| {
        choice(config, cudaSharedMemConfig::from_repr, "config")?;
        Kernel::get(func, working()?).map(drop)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    numBlocks: Option<&mut c_int>,
    func: *const c_void,
    blockSize: c_int,
    dynamicSMemSize: usize,
) -> cudaError_t {
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        numBlocks,
        func,
        blockSize,
        dynamicSMemSize,
        0,
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    numBlocks: Option<&mut c_int>,
    func: *const c_void,
    blockSize: c_int,
    dynamicSMemSize: usize,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        check_flags(flags, cudaOccupancyDisableCachingOverride)?;
        require!(
            blockSize > 0,
            cudaErrorInvalidValue,
            "blockSize is {blockSize}; expected at least 1"
        );
        let kernel = Kernel::get(func, working()?)?;
        answer(numBlocks, "numBlocks", || {
            Ok(kernel.blocks_per_multiprocessor(blockSize as u32, dynamicSMemSize)? as c_int)
        })
    })
}

/// Each block's share of a multiprocessor's shared memory, within the kernel's limit.
#[unsafe(no_mangle)]
pub extern "C" fn cudaOccupancyAvailableDynamicSMemPerBlock(
    dynamicSmemSize: Option<&mut usize>,
    func: *const c_void,
    numBlocks: c_int,
    blockSize: c_int,
) -> cudaError_t {
    call(|| {
        require!(
            numBlocks > 0 && blockSize > 0,
            cudaErrorInvalidValue,
            "numBlocks is {numBlocks} and blockSize {blockSize}; expected at least 1"
        );
        let (kernel, device) = (Kernel::get(func, working()?)?, working()?.properties()?);
        let share = device.sharedMemPerMultiprocessor / numBlocks as usize;
        let free = share.saturating_sub(kernel.static_shared_bytes);
        answer(dynamicSmemSize, "dynamicSmemSize", || {
            Ok(free.min(kernel.max_dynamic_bytes.load(Relaxed)))
        })
    })
}

/// What the templates `cudaOccupancyMaxPotentialBlockSize` and its kin are made of.
#[unsafe(no_mangle)]
pub extern "C" fn __offloadPotentialBlockSize(
    minGridSize: Option<&mut c_int>,
    blockSize: Option<&mut c_int>,
    func: *const c_void,
    dynamicSMemSize: usize,
    blockSizeLimit: c_int,
) -> cudaError_t {
    call(|| {
        let (blocks, threads) =
            (given(minGridSize, "minGridSize")?, given(blockSize, "blockSize")?);
        let (kernel, device) = (Kernel::get(func, working()?)?, working()?.properties()?);
        let limit = if blockSizeLimit > 0 { blockSizeLimit as u32 } else { u32::MAX };
        let best = kernel.best_block_size(dynamicSMemSize)?.min(limit);
        let each = kernel.blocks_per_multiprocessor(best.max(1), dynamicSMemSize)?;
        (*blocks, *threads) = (each as c_int * device.multiProcessorCount, best as c_int);
        Ok(())
    })
}
