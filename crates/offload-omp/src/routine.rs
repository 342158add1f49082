//! What the device memory routines do, once their arguments are checked.

use crate::abi::INVALID_DEVICE;
use crate::device::{Device, Direction, Transfer};
use crate::libomp::{self, Policy};
use crate::ol::{self, Pitched, Pointer};
use crate::ompt::{self, Operation};
use crate::rect::{self, Axis, Shape};
use crate::report::{self, Name, Result, error};
use crate::runtime::runtime;
use std::ffi::c_int;

/// Runs the routine `name`. If it fails, says why and gives `failure`.
pub fn attempt<T>(name: &str, failure: T, body: impl FnOnce() -> Result<T>) -> T {
    body().unwrap_or_else(|error| {
        report::print(format_args!("error: {name}: {error}"));
        failure
    })
}

/// The device that a routine names, or `None` for the host. OpenMP ends the program for
/// `omp_invalid_device`, and for any missing device if offloading is mandatory.
pub fn device(number: c_int) -> Result<Option<&'static Device>> {
    runtime().device(number.into()).inspect_err(|error| {
        if i64::from(number) == INVALID_DEVICE || libomp::policy() == Policy::Mandatory {
            report::fatal(format_args!("in a device memory routine: {error}"));
        }
    })
}

/// The same, with its `declare target` variables in its data environment.
pub fn loaded_device(number: c_int) -> Result<Option<&'static Device>> {
    device(number)?.map(|device| device.load(runtime()).map(|()| device)).transpose()
}

/// Memory on a device, or with `None` on the host.
#[derive(Clone, Copy)]
pub struct Memory {
    pub device: Option<&'static Device>,
    pub address: usize,
}

impl Memory {
    /// The `size` bytes at `offset` from `pointer`, which must stay in that pointer's allocation.
    pub fn new(
        argument: &str,
        pointer: usize,
        offset: usize,
        size: usize,
        number: c_int,
    ) -> Result<Self> {
        let device = device(number).map_err(|cause| error!("for {argument}, {cause}"))?;
        if pointer == 0 {
            return Err(error!("{argument} is null; expected a pointer"));
        }
        let Some(end) = pointer.checked_add(offset).and_then(|it| it.checked_add(size)) else {
            return Err(error!("the offset and length of {argument} go beyond the address space"));
        };
        let address = pointer + offset;
        // The host's side is seldom liboffload's memory, and a lookup that fails is slow.
        let is_shared = || runtime().devices().any(|it| it.handle.reaches(pointer, 1));
        if size > 0
            && (device.is_some() || (offset > 0 && is_shared()))
            && let Some(allocation) = ol::allocation(pointer)
            && end > allocation.end
            && !device.is_some_and(|it| it.has_section(pointer, address..end))
        {
            return Err(error!(
                "{size} bytes at offset {offset} do not fit {argument}, whose allocation ends {} \
                 bytes after it",
                allocation.end - pointer
            ));
        }
        Ok(Self { device, address })
    }

    /// Whether liboffload can tell from the address alone whose memory it is.
    fn is_evident(self) -> bool {
        self.device.is_none_or(|device| device.is_cpu() || ol::allocation(self.address).is_some())
    }

    /// # Safety
    ///
    /// It must be valid for `size` bytes.
    pub unsafe fn fill(self, byte: u8, size: usize) -> Result {
        // SAFETY: the caller vouches for the range.
        unsafe {
            match self.device {
                _ if size == 0 => {}
                Some(_) if ol::allocation(self.address).is_some() => {
                    ol::Queue::NONE.fill(self.address, &[byte], size)?
                }
                Some(device) if !device.is_cpu() => {
                    device.fill_foreign(self.address, byte, size)?
                }
                _ => (self.address as *mut u8).write_bytes(byte, size),
            }
        }
        Ok(())
    }
}

/// A copy of a box, which for `omp_target_memcpy` is a single run.
pub struct BoxCopy {
    pub from: Memory,
    pub to: Memory,
    /// Its strides are the source's, then the destination's.
    pub shape: Shape,
}

impl BoxCopy {
    /// # Safety
    ///
    /// The box must be valid on both sides.
    pub unsafe fn run(&self) -> Result {
        let Shape { ref axes, run } = self.shape;
        if run == 0 || axes.iter().any(|axis| axis.count == 0) {
            return Ok(());
        }
        let first = [self.from.address, self.to.address];
        let Some(any) = self.from.device.or(self.to.device) else {
            return rect::for_each(axes, first, &mut |[from, to]| {
                // SAFETY: the caller vouches for each run.
                unsafe { std::ptr::copy(from as *const u8, to as *mut u8, run) };
                Ok(())
            });
        };
        if axes.is_empty() || !self.from.is_evident() || !self.to.is_evident() {
            let pointer = |side: Memory, at| {
                side.device.map_or(Pointer(any.host, at), |it| it.user_pointer(at))
            };
            return rect::for_each(axes, first, &mut |at @ [from, to]| {
                // SAFETY: the caller vouches for each run.
                self.report(at, run, || unsafe {
                    ol::copy(pointer(self.to, to), pointer(self.from, from), run)
                })
            });
        }
        let (outer, inner) = axes.split_at(axes.len().saturating_sub(2));
        let single = Axis { count: 1, strides: [0; 2] };
        let (slices, rows) =
            (if inner.len() == 2 { inner[0] } else { single }, inner[inner.len() - 1]);
        let size = run.saturating_mul(slices.count).saturating_mul(rows.count);
        rect::for_each(outer, first, &mut |at| {
            let [from, to] =
                [0, 1].map(|side| Pitched(at[side], [rows.strides[side], slices.strides[side]]));
            // SAFETY: the caller vouches for the rows.
            self.report(at, size, || unsafe {
                ol::Queue::NONE.copy_box(to, from, [run, rows.count, slices.count])
            })
        })
    }

    fn report(&self, [from, to]: [usize; 2], size: usize, copy: impl FnOnce() -> Result) -> Result {
        let name = Name::UNKNOWN;
        let transfer = |direction, host, device| Transfer { direction, host, device, size, name };
        match (self.from.device, self.to.device) {
            (Some(source), Some(destination)) => {
                let operands = || [(from, source.number), (to, destination.number)];
                ompt::data_operation(Operation::FromDevice, operands, size, |_| copy())
            }
            (Some(it), None) => it.transferring(transfer(Direction::FromDevice, to, from), copy),
            (None, Some(it)) => it.transferring(transfer(Direction::ToDevice, from, to), copy),
            (None, None) => copy(),
        }
    }
}

impl Device {
    /// Fills memory that liboffload may not know. It only takes that for a GPU's in that GPU's queue.
    ///
    /// # Safety
    ///
    /// It must be valid for `size` bytes.
    unsafe fn fill_foreign(&self, address: usize, byte: u8, size: usize) -> Result {
        let queue = ol::Queue::new(self.handle)?;
        // SAFETY: the caller vouches for the range, and the fill ends before this returns.
        let filled = unsafe { queue.fill(address, &[byte], size) }.and_then(|()| queue.wait());
        filled.and(queue.destroy())
    }
}
