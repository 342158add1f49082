//! An OpenMP device: one of liboffload's, with a data environment and its own copy of each image.

use crate::launch::Limits;
use crate::map::Table;
use crate::module::Modules;
use crate::ol::{self, Pointer};
use crate::ompt::{self, Operation};
use crate::pool::Pool;
use crate::report::{Name, Result, info};
use crate::runtime::runtime;
use offload_sys::*;
use std::ffi::CString;
use std::sync::atomic::{AtomicBool, Ordering::AcqRel};

pub struct Device {
    pub number: i32,
    pub handle: ol::Device,
    pub host: ol::Device,
    pub backend: ol_platform_backend_t,
    pub uid: CString,
    pub limits: Limits,
    pub table: Table,
    pub modules: Modules,
    pub pool: Pool,
    /// Whether it came through a `fork`, with memory that liboffload no longer knows.
    pub is_inherited: bool,
    architecture: CString,
    is_announced: AtomicBool,
}

/// The host, as an operand of a data operation.
pub fn on_host(address: usize) -> ompt::Operand {
    (address, runtime().device_count() as i32)
}

impl Device {
    pub fn new(number: i32, handle: ol::Device, host: ol::Device) -> Result<Self> {
        let text = |name| handle.text(name).map(|it| CString::new(it).unwrap_or_default());
        Ok(Self {
            number,
            handle,
            host,
            backend: handle.backend()?,
            uid: text(OL_DEVICE_INFO_UID)?,
            limits: Limits::of(handle)?,
            table: Table::default(),
            modules: Modules::default(),
            pool: Pool::new(handle),
            is_inherited: false,
            architecture: text(OLX_DEVICE_INFO_ARCHITECTURE)?,
            is_announced: AtomicBool::new(false),
        })
    }

    pub fn is_cpu(&self) -> bool {
        self.backend == OLX_PLATFORM_BACKEND_CPU
    }

    /// Tells the tool of this device, once.
    pub fn announce(&self) {
        if !self.is_announced.swap(true, AcqRel) {
            ompt::device_initialized(self.number, &self.architecture, self.handle.0);
        }
    }

    pub fn finalize(&self) {
        if self.is_announced.swap(false, AcqRel) {
            ompt::device_finalized(self.number);
        }
    }

    /// An address that the program says is this device's. Any memory can be on the CPU, and
    /// liboffload checks bounds in its own allocations whichever device is named.
    pub fn user_pointer(&self, address: usize) -> Pointer {
        Pointer(if self.is_cpu() { self.host } else { self.handle }, address)
    }

    /// An address in a mapping, a private copy or an image.
    #[inline]
    pub fn own_pointer(&self, address: usize) -> Pointer {
        Pointer(if self.is_inherited { self.host } else { self.handle }, address)
    }

    /// Reports `allocate`, which gives an address, as the making of storage for `host`.
    #[inline]
    pub fn allocating(
        &self,
        host: usize,
        size: usize,
        allocate: impl FnOnce() -> Result<usize>,
    ) -> Result<usize> {
        let operands = || [on_host(host), (0, self.number)];
        ompt::data_operation(Operation::Allocate, operands, size, |address| {
            allocate().inspect(|&allocated| *address = allocated)
        })
    }

    #[inline]
    pub fn deleting<R>(&self, address: usize, delete: impl FnOnce() -> R) -> R {
        let operands = || [(address, self.number), (0, -1)];
        ompt::data_operation(Operation::Delete, operands, 0, |_| delete())
    }

    /// Reports `copy` as one transfer between the host and this device.
    #[inline]
    pub fn transferring(&self, transfer: Transfer, copy: impl FnOnce() -> Result) -> Result {
        let Transfer { direction, host, device, size, name } = transfer;
        let (operation, route) = match direction {
            Direction::ToDevice => (Operation::ToDevice, "host to device"),
            Direction::FromDevice => (Operation::FromDevice, "device to host"),
        };
        info!(
            Copies,
            self, "copying {name} from {route}: {size} bytes, host {host:#x}, device {device:#x}"
        );
        let operands = || direction.order(on_host(host), (device, self.number));
        ompt::data_operation(operation, operands, size, |_| copy())
    }

    /// Copies from the host into memory that liboffload knows.
    ///
    /// # Safety
    ///
    /// `host` must be readable for `size` bytes.
    pub unsafe fn send(&self, device: usize, host: usize, size: usize, name: Name) -> Result {
        let transfer = Transfer { direction: Direction::ToDevice, host, device, size, name };
        // SAFETY: the caller vouches for the source.
        self.transferring(transfer, || unsafe {
            ol::copy(self.own_pointer(device), Pointer(self.host, host), size)
        })
    }

    /// Writes some of our own data, which is no business of a tool's.
    pub fn write<T>(&self, address: usize, values: &[T]) -> Result {
        let from = Pointer(self.host, values.as_ptr() as usize);
        // SAFETY: the source is the slice, and liboffload checks the destination.
        unsafe { ol::copy(Pointer(self.handle, address), from, size_of_val(values)) }
    }

    /// Reads `N` words, likewise.
    pub fn read<const N: usize>(&self, address: usize) -> Result<[usize; N]> {
        let mut words = [0; N];
        let to = Pointer(self.host, words.as_mut_ptr() as usize);
        // SAFETY: the destination is the array, and liboffload checks the source.
        unsafe { ol::copy(to, Pointer(self.handle, address), size_of_val(&words)) }?;
        Ok(words)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    ToDevice,
    FromDevice,
}

impl Direction {
    /// The source and the destination.
    #[inline]
    pub fn order<T>(self, host: T, device: T) -> [T; 2] {
        match self {
            Self::ToDevice => [host, device],
            Self::FromDevice => [device, host],
        }
    }
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub direction: Direction,
    pub host: usize,
    pub device: usize,
    pub size: usize,
    pub name: Name,
}
