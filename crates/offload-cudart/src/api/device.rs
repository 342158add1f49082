//! Choosing a device, its facts and settings, and its peers.

use super::*;
use crate::graph::capture;
use crate::properties;
use crate::runtime::{self, current, working};
use offload_sys::*;

#[unsafe(no_mangle)]
pub extern "C" fn cudaRuntimeGetVersion(runtimeVersion: Option<&mut c_int>) -> cudaError_t {
    call(|| answer(runtimeVersion, "runtimeVersion", || Ok(CUDART_VERSION)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDriverGetVersion(driverVersion: Option<&mut c_int>) -> cudaError_t {
    call(|| answer(driverVersion, "driverVersion", || Ok(CUDART_VERSION)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceCount(count: Option<&mut c_int>) -> cudaError_t {
    call(|| {
        let count = given(count, "count")?;
        // Programs read it even after an error.
        *count = 0;
        runtime::devices().map(|all| *count = all.len() as c_int)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDevice(device: Option<&mut c_int>) -> cudaError_t {
    call(|| answer(device, "device", || Ok(current()?.ordinal)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaSetDevice(device: c_int) -> cudaError_t {
    call(|| runtime::set_current(device))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaInitDevice(device: c_int, deviceFlags: c_uint, flags: c_uint) -> cudaError_t {
    call(|| {
        check_flags(deviceFlags, cudaDeviceMask)
            .and(check_flags(flags, cudaInitDeviceFlagsAreValid))?;
        let device = runtime::device(device)?;
        if flags != 0 {
            device.settings.lock().flags = deviceFlags;
        }
        device.check()
    })
}

/// The first device with the compute capability and the memory of `prop`, or else the first of all.
#[unsafe(no_mangle)]
pub extern "C" fn cudaChooseDevice(
    device: Option<&mut c_int>,
    prop: Option<&cudaDeviceProp>,
) -> cudaError_t {
    call(|| {
        let wanted = given(prop, "prop")?;
        let suits = |it: &cudaDeviceProp| {
            (it.major, it.minor) >= (wanted.major, wanted.minor)
                && it.totalGlobalMem >= wanted.totalGlobalMem
        };
        let found = runtime::devices()?.iter().find(|it| it.properties().is_ok_and(suits));
        answer(device, "device", || Ok(found.map_or(0, |it| it.ordinal)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceProperties(
    prop: Option<&mut cudaDeviceProp>,
    device: c_int,
) -> cudaError_t {
    call(|| answer(prop, "prop", || runtime::device(device)?.properties().copied()))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetAttribute(
    value: Option<&mut c_int>,
    attr: MaybeUninit<cudaDeviceAttr>,
    device: c_int,
) -> cudaError_t {
    call(|| {
        let (all, name) = (
            runtime::device(device)?.properties()?,
            choice(attr, cudaDeviceAttr::from_repr, "attr")?,
        );
        answer(value, "value", || Ok(properties::attribute(all, name)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaDeviceGetPCIBusId(
    pciBusId: *mut c_char,
    len: c_int,
    device: c_int,
) -> cudaError_t {
    call(|| {
        let it = runtime::device(device)?.properties()?;
        require!(!pciBusId.is_null() && len > 0, cudaErrorInvalidValue, "pciBusId has no room");
        let text = format!("{:04X}:{:02X}:{:02X}.0", it.pciDomainID, it.pciBusID, it.pciDeviceID);
        let length = text.len().min(len as usize - 1);
        // SAFETY: the caller has `len` bytes there.
        unsafe {
            pciBusId.copy_from(text.as_ptr().cast(), length);
            pciBusId.add(length).write(0);
        }
        Ok(())
    })
}

/// The id is `domain:bus:device.function` in hexadecimal, and may lack its first or last part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaDeviceGetByPCIBusId(
    device: Option<&mut c_int>,
    pciBusId: *const c_char,
) -> cudaError_t {
    call(|| {
        // SAFETY: the caller has a string there.
        let text = unsafe { text(pciBusId, "pciBusId") }?.to_string_lossy();
        let parts = text.split_once('.').map_or(&*text, |(start, _function)| start).split(':');
        let parts: Vec<_> = parts.map(|part| c_int::from_str_radix(part, 16).ok()).collect();
        let wanted = match parts[..] {
            [Some(bus), Some(slot)] => [0, bus, slot],
            [Some(domain), Some(bus), Some(slot)] => [domain, bus, slot],
            _ => {
                return Err(failure!(
                    cudaErrorInvalidValue,
                    "pciBusId is {text:?}; expected one like 0000:01:00.0"
                ));
            }
        };
        let is_there =
            |it: &cudaDeviceProp| [it.pciDomainID, it.pciBusID, it.pciDeviceID] == wanted;
        let found = runtime::devices()?.iter().find(|it| it.properties().is_ok_and(is_there));
        let found = found.ok_or_else(|| {
            failure!(cudaErrorInvalidDevice, "pciBusId is {text:?}; expected a device's")
        })?;
        answer(device, "device", || Ok(found.ordinal))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemGetInfo(
    free: Option<&mut usize>,
    total: Option<&mut usize>,
) -> cudaError_t {
    call(|| {
        let device = working()?;
        if let Some(free) = free {
            *free = device.handle.property::<u64>(OLX_DEVICE_INFO_FREE_MEM_SIZE)? as usize;
        }
        if let Some(total) = total {
            *total = device.properties()?.totalGlobalMem;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSynchronize() -> cudaError_t {
    call(|| capture::check_device(current()?).and_then(|()| current()?.synchronize()))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceReset() -> cudaError_t {
    call(|| current()?.reset())
}

/// The flags are hints here.
#[unsafe(no_mangle)]
pub extern "C" fn cudaSetDeviceFlags(flags: c_uint) -> cudaError_t {
    call(|| {
        check_flags(flags, cudaDeviceMask)?;
        current().map(|device| device.settings.lock().flags = flags)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetDeviceFlags(flags: Option<&mut c_uint>) -> cudaError_t {
    call(|| answer(flags, "flags", || Ok(current()?.settings.lock().flags | cudaDeviceMapHost)))
}

/// liboffload's name for a limit if it has one, and what the limit is otherwise until it is set.
fn limit_of(limit: cudaLimit) -> Result<(Option<olx_device_limit_t>, usize)> {
    use cudaLimit::*;
    Ok(match limit {
        cudaLimitStackSize => (Some(OLX_DEVICE_LIMIT_STACK_SIZE), 0),
        cudaLimitMallocHeapSize => (Some(OLX_DEVICE_LIMIT_HEAP_SIZE), 0),
        cudaLimitPrintfFifoSize => (None, 1 << 20),
        cudaLimitMaxL2FetchGranularity => (None, 64),
        cudaLimitPersistingL2CacheSize => (None, 0),
        cudaLimitDevRuntimeSyncDepth | cudaLimitDevRuntimePendingLaunchCount => {
            return Err(failure!(cudaErrorUnsupportedLimit, "a kernel cannot launch kernels"));
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetLimit(limit: MaybeUninit<cudaLimit>, value: usize) -> cudaError_t {
    call(|| {
        let (device, limit) = (working()?, choice(limit, cudaLimit::from_repr, "limit")?);
        if let (Some(name), _) = limit_of(limit)? {
            device.handle.raise_limit(name, value)?;
        }
        device.settings.lock().limits.insert(limit as usize, value);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetLimit(
    pValue: Option<&mut usize>,
    limit: MaybeUninit<cudaLimit>,
) -> cudaError_t {
    call(|| {
        let (device, limit) = (working()?, choice(limit, cudaLimit::from_repr, "limit")?);
        let set = device.settings.lock().limits.get(&(limit as usize)).copied();
        answer(pValue, "pValue", || match (set, limit_of(limit)?) {
            (Some(value), _) | (None, (None, value)) => Ok(value),
            (None, (Some(name), _)) => Ok(device.handle.raise_limit(name, 0)?),
        })
    })
}

/// A hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetCacheConfig(cacheConfig: MaybeUninit<cudaFuncCache>) -> cudaError_t {
    call(|| {
        let config = choice(cacheConfig, cudaFuncCache::from_repr, "cacheConfig")?;
        working().map(|device| device.settings.lock().cache_config = Some(config))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetCacheConfig(
    pCacheConfig: Option<&mut MaybeUninit<cudaFuncCache>>,
) -> cudaError_t {
    call(|| {
        let config = working()?.settings.lock().cache_config;
        let config = config.unwrap_or(cudaFuncCache::cudaFuncCachePreferNone);
        answer(pCacheConfig, "pCacheConfig", || Ok(MaybeUninit::new(config)))
    })
}

/// The banks have a fixed width, as on every GPU since `sm_50`.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetSharedMemConfig(
    config: MaybeUninit<cudaSharedMemConfig>,
) -> cudaError_t {
    call(|| choice(config, cudaSharedMemConfig::from_repr, "config").and(working()).map(drop))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetSharedMemConfig(
    pConfig: Option<&mut MaybeUninit<cudaSharedMemConfig>>,
) -> cudaError_t {
    let width = MaybeUninit::new(cudaSharedMemConfig::cudaSharedMemBankSizeFourByte);
    call(|| answer(pConfig, "pConfig", || working().map(|_| width)))
}

/// Nothing persists in the cache, so there is nothing to reset.
#[unsafe(no_mangle)]
pub extern "C" fn cudaCtxResetPersistingL2Cache() -> cudaError_t {
    call(|| working().map(drop))
}

fn can_access(device: c_int, peer: c_int) -> Result<bool> {
    Ok(runtime::device(device)?.handle.can_access(runtime::device(peer)?.handle)?)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceCanAccessPeer(
    canAccessPeer: Option<&mut c_int>,
    device: c_int,
    peerDevice: c_int,
) -> cudaError_t {
    call(|| answer(canAccessPeer, "canAccessPeer", || Ok(can_access(device, peerDevice)?.into())))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceEnablePeerAccess(peerDevice: c_int, flags: c_uint) -> cudaError_t {
    call(|| {
        let (device, peer) = (working()?, runtime::device(peerDevice)?);
        check_flags(flags, 0)?;
        require!(
            device.ordinal != peerDevice,
            cudaErrorInvalidDevice,
            "peerDevice is the current device; expected another"
        );
        require!(
            can_access(device.ordinal, peerDevice)?,
            cudaErrorPeerAccessUnsupported,
            "peerDevice is {peerDevice}, which this device cannot reach"
        );
        device.handle.enable_access(peer.handle)?;
        require!(
            device.settings.lock().peers.insert(peerDevice),
            cudaErrorPeerAccessAlreadyEnabled,
            "peerDevice is {peerDevice}, which is enabled already"
        );
        Ok(())
    })
}

/// The memory stays within reach, since copies may rely on that.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceDisablePeerAccess(peerDevice: c_int) -> cudaError_t {
    call(|| {
        runtime::device(peerDevice)?;
        require!(
            working()?.settings.lock().peers.remove(&peerDevice),
            cudaErrorPeerAccessNotEnabled,
            "peerDevice is {peerDevice}, which is not enabled"
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetP2PAttribute(
    value: Option<&mut c_int>,
    attr: MaybeUninit<cudaDeviceP2PAttr>,
    srcDevice: c_int,
    dstDevice: c_int,
) -> cudaError_t {
    use cudaDeviceP2PAttr::*;
    call(|| {
        let can = c_int::from(can_access(srcDevice, dstDevice)?);
        require!(
            srcDevice != dstDevice,
            cudaErrorInvalidDevice,
            "dstDevice is srcDevice; expected another"
        );
        answer(value, "value", || {
            Ok(match choice(attr, cudaDeviceP2PAttr::from_repr, "attr")? {
                cudaDevP2PAttrAccessSupported => can,
                cudaDevP2PAttrNativeAtomicSupported => {
                    can & runtime::device(srcDevice)?.properties()?.hostNativeAtomicSupported
                }
                cudaDevP2PAttrPerformanceRank | cudaDevP2PAttrCudaArrayAccessSupported => 0,
            })
        })
    })
}
