//! The routines that allocate device memory and ask about it.

use crate::abi::FAILURE;
use crate::device::on_host;
use crate::ompt::{self, Operation};
use crate::report::error;
use crate::routine::{Memory, attempt, device, loaded_device};
use crate::{ol, runtime};
use offload_sys::*;
use std::ffi::c_int;

pub const DEVICE: u32 = OL_ALLOC_TYPE_DEVICE.0;
pub const HOST: u32 = OL_ALLOC_TYPE_HOST.0;
pub const SHARED: u32 = OL_ALLOC_TYPE_MANAGED.0;

/// Each is an allocation of liboffload's own, of exactly this size, so `ol` calls can use and free it.
pub extern "C" fn allocate<const KIND: u32>(size: usize, number: c_int) -> usize {
    attempt("omp_target_alloc", 0, || match device(number)? {
        _ if size == 0 => Ok(0),
        // SAFETY: it has no preconditions.
        None => Ok(unsafe { libc::malloc(size) } as usize),
        Some(device) => device.allocating(0, size, || match KIND {
            DEVICE => device.pool.allocate(size),
            _ => device.handle.allocate(ol_alloc_type_t(KIND), size, 1),
        }),
    })
}

pub unsafe extern "C" fn free(address: usize, number: c_int) {
    attempt("omp_target_free", (), || match device(number)? {
        _ if address == 0 => Ok(()),
        // What the parent of a fork allocated is not the child's liboffload's to free.
        Some(device) if device.is_inherited && ol::allocation(address).is_none() => Ok(()),
        Some(device) => device.deleting(address, || ol::free(address)),
        // libomp's allocators free with the default device of the moment.
        None if ol::allocation(address).is_some() => ol::free(address),
        None => {
            // SAFETY: memory for the host came from `malloc`.
            unsafe { libc::free(address as _) };
            Ok(())
        }
    })
}

/// Only a GPU's own runtime has such memory.
pub extern "C" fn dynamic_shared() -> usize {
    0
}

pub unsafe extern "C" fn lock(address: usize, size: usize, number: c_int) -> usize {
    attempt("llvm_omp_target_lock_mem", 0, || match device(number)? {
        _ if size == 0 => Ok(0),
        None => Ok(address),
        // SAFETY: the program keeps the range until it unlocks it.
        Some(device) => unsafe { device.handle.pin(address, size) },
    })
}

pub extern "C" fn unlock(address: usize, number: c_int) {
    attempt("llvm_omp_target_unlock_mem", (), || {
        device(number)?.map_or(Ok(()), |device| device.handle.unpin(address))
    })
}

fn mapped(routine: &str, host: usize, number: c_int) -> usize {
    attempt(routine, 0, || {
        Ok(loaded_device(number)?.map_or(host, |it| it.mapped_address(host).unwrap_or(0)))
    })
}

pub extern "C" fn is_present(host: usize, number: c_int) -> c_int {
    (mapped("omp_target_is_present", host, number) != 0).into()
}

pub extern "C" fn mapped_pointer(host: usize, number: c_int) -> usize {
    mapped("omp_get_mapped_ptr", host, number)
}

pub extern "C" fn is_accessible(address: usize, size: usize, number: c_int) -> c_int {
    let answer = attempt("omp_target_is_accessible", false, || {
        Ok(match device(number)? {
            _ if address == 0 => false,
            None => true,
            Some(it) if it.is_cpu() && runtime::memory_is_unified() => {
                it.host.reaches(address, size.max(1))
            }
            Some(it) => it.handle.reaches(address, size.max(1)),
        })
    });
    answer.into()
}

pub extern "C" fn associate(
    host: usize,
    address: usize,
    size: usize,
    offset: usize,
    number: c_int,
) -> c_int {
    attempt("omp_target_associate_ptr", FAILURE, || {
        let storage = Memory::new("device_ptr", address, offset, size, number)?;
        let device = loaded_device(number)?.ok_or_else(|| error!("device {number} is the host"))?;
        if host == 0 {
            return Err(error!("host_ptr is null; expected a pointer"));
        }
        let operands = || [on_host(host), (address, device.number)];
        ompt::data_operation(Operation::Associate, operands, size, |_| {
            device.associate(host, size, storage.address).map(|()| 0)
        })
    })
}

pub extern "C" fn disassociate(host: usize, number: c_int) -> c_int {
    attempt("omp_target_disassociate_ptr", FAILURE, || {
        let device = device(number)?.ok_or_else(|| error!("device {number} is the host"))?;
        let operands = || [on_host(host), (0, device.number)];
        ompt::data_operation(Operation::Disassociate, operands, 0, |_| {
            device.disassociate(host).map(|()| 0)
        })
    })
}
