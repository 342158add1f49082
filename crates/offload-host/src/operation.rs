//! The commands that several threads can share: launches, copies and fills.
//!
//! Each is a row of independent *units*: the groups of a launch, or the pieces of a copy or fill.

use crate::bytes::{fill, stream};
use crate::checker;
use crate::float_mode::{DefaultFloatMode, FloatMode};
use crate::plain::Function;
use crate::program::{HostKernel, KernelRef, failure};
use offload_exec::{Checker, DeviceWork, Launch, Progress, Workspace};
use offload_hal::{Command, Executor, Kernel, Result, Strided};
use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

/// The size of a unit of a copy or fill: about ten microseconds, so that a second thread pays.
/// A model uses a few bytes, to split small buffers.
const PIECE_BYTES: usize = if cfg!(loom) { 4 } else { 128 << 10 };

/// A larger copy would push itself out of the cache, so it writes past that. The C library does the same,
/// but sees only one thread's share.
const STREAMED_BYTES: usize = 32 << 20;

/// A fill's pattern, a launch's arguments and the geometry of rows are kept beside it, as its *payload*.
#[derive(Clone, Copy)]
pub enum Operation {
    Copy { to: usize, from: usize, size: usize },
    CopyRows { to: usize, from: usize, rows: usize, row_size: usize },
    Fill { to: usize, pattern_size: usize, size: usize },
    Launch { kernel: KernelRef, grid: [u32; 3], group: [u32; 3], shared: u32, on_fibers: bool },
    Function { function: Function, size: usize, mode: FloatMode },
}

thread_local!(static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) });

impl Operation {
    /// The operation that a command is, if any, and its payload.
    #[inline(always)]
    pub fn of<'c>(command: &Command<'c>) -> Option<(Self, &'c [u8])> {
        Some(match *command {
            Command::Copy { destination, source, size } => {
                (Self::Copy { to: destination.address, from: source.address, size }, &[])
            }
            Command::CopyStrided { destination, source, geometry } => {
                let (to, from) = (destination.address, source.address);
                // SAFETY: it is all words, so it has no padding.
                let payload = unsafe {
                    std::slice::from_raw_parts(ptr::from_ref(geometry).cast(), size_of::<Strided>())
                };
                (
                    Self::CopyRows {
                        to,
                        from,
                        rows: geometry.rows(),
                        row_size: geometry.extent[0],
                    },
                    payload,
                )
            }
            Command::Fill { destination, pattern, size } => {
                (Self::Fill { to: destination.address, pattern_size: pattern.len(), size }, pattern)
            }
            Command::Launch { kernel, arguments, shape } => {
                let kernel: &dyn Any = kernel;
                let Some(kernel) = kernel.downcast_ref::<HostKernel>() else {
                    let function = *kernel.downcast_ref::<Function>()?;
                    let (size, mode) = (arguments.len(), FloatMode::current());
                    return Some((Self::Function { function, size, mode }, arguments));
                };
                let launch = Self::Launch {
                    kernel: kernel.code,
                    grid: shape.grid,
                    group: shape.group,
                    shared: shape.dynamic_shared_bytes as u32,
                    on_fibers: kernel.info().executor == Executor::Reference,
                };
                (launch, arguments)
            }
            Command::Prefetch { .. } | Command::Call(_) | Command::Wait(_) => return None,
        })
    }

    #[inline]
    pub fn units(&self) -> u64 {
        match *self {
            Self::Copy { size, .. } | Self::Fill { size, .. } => size.div_ceil(self.piece()) as u64,
            Self::Launch { grid, .. } => grid.into_iter().map(u64::from).product(),
            Self::CopyRows { rows, .. } => rows.div_ceil(self.piece()) as u64,
            Self::Function { .. } => 1,
        }
    }

    /// The bytes, or rows, in one unit of a copy or fill.
    fn piece(&self) -> usize {
        match *self {
            // Overlapping ranges must be copied in order.
            Self::Copy { to, from, size } if to.abs_diff(from) < size => size,
            Self::Fill { pattern_size, .. } => PIECE_BYTES.next_multiple_of(pattern_size),
            // However short, a row costs a cache line.
            Self::CopyRows { row_size, .. } => PIECE_BYTES.div_ceil(row_size.max(64)),
            _ => PIECE_BYTES,
        }
    }

    /// Fibers need a stack each, which would pile up if every thread that waits had a set.
    pub fn needs_worker(&self) -> bool {
        matches!(self, Self::Launch { on_fibers: true, .. })
    }

    /// Tells the checker that this is about to run. A checked launch does that itself.
    ///
    /// # Safety
    ///
    /// The program must be valid.
    #[cold]
    unsafe fn announce(&self, checker: &Arc<Checker>) -> Option<DeviceWork> {
        match self {
            // SAFETY: the caller vouches for it.
            Self::Launch { kernel, .. } if unsafe { kernel.get() }.is_checked() => None,
            Self::Launch { .. } | Self::Function { .. } => {
                Some(DeviceWork::begin_unchecked(checker))
            }
            _ => Some(DeviceWork::begin(checker)),
        }
    }

    /// Runs all the units.
    ///
    /// # Safety
    ///
    /// As for [`Self::run`].
    #[inline]
    pub unsafe fn run_alone(&self, payload: *const u8) -> Result {
        // SAFETY: the caller's promises are passed on.
        unsafe { self.run(payload, std::iter::once(0..self.units()), &Progress::new(1)) }
    }

    /// Runs some of the units, stopping at the first failure. All who run the others have the same
    /// `progress`.
    ///
    /// # Safety
    ///
    /// The operands, the program and the payload must be valid, and nobody else may run these units.
    #[inline]
    pub unsafe fn run(
        &self,
        payload: *const u8,
        units: impl Iterator<Item = Range<u64>>,
        progress: &Progress,
    ) -> Result {
        // SAFETY: the caller vouches for the program.
        let work = checker::active().and_then(|checker| unsafe { self.announce(checker) });
        let announce = |to, from, size| work.iter().for_each(|it| it.transfer(to, from, size));
        let bytes = |units: Range<u64>, size: usize| {
            let start = units.start as usize * self.piece();
            (start, size.min(units.end as usize * self.piece()) - start)
        };
        match *self {
            Self::Copy { to, from, size } => {
                for (start, length) in units.map(|units| bytes(units, size)) {
                    announce(to + start, Some(from + start), length);
                    let is_huge = size >= STREAMED_BYTES && to.abs_diff(from) >= size;
                    let (to, from) = ((to + start) as *mut u8, (from + start) as *const u8);
                    // SAFETY: both ranges lie within the operands, and huge ones are apart.
                    unsafe {
                        if is_huge { stream(from, to, length) } else { ptr::copy(from, to, length) }
                    };
                }
                Ok(())
            }
            Self::CopyRows { to, from, rows, row_size } => {
                // SAFETY: the payload is the geometry.
                let geometry = unsafe { payload.cast::<Strided>().read_unaligned() };
                let rows = units
                    .map(|units| bytes(units, rows))
                    .flat_map(|(first, count)| first..first + count);
                for [to_offset, from_offset] in rows.map(|row| geometry.offsets(row)) {
                    announce(to + to_offset, Some(from + from_offset), row_size);
                    let (to, from) =
                        ((to + to_offset) as *mut u8, (from + from_offset) as *const u8);
                    // SAFETY: both rows lie within the operands.
                    unsafe { ptr::copy(from, to, row_size) };
                }
                Ok(())
            }
            Self::Function { function, size, mode } => {
                // SAFETY: the payload is the arguments, and the caller vouches for the program.
                mode.during(|| unsafe { function.call(std::slice::from_raw_parts(payload, size)) });
                Ok(())
            }
            Self::Fill { to, pattern_size, size } => {
                // SAFETY: the payload is the pattern.
                let pattern = unsafe { std::slice::from_raw_parts(payload, pattern_size) };
                for (start, length) in units.map(|units| bytes(units, size)) {
                    announce(to + start, None, length);
                    // SAFETY: the range lies within the operand, and pieces are whole patterns.
                    unsafe { fill((to + start) as *mut u8, pattern, length) };
                }
                Ok(())
            }
            Self::Launch { kernel, grid, group, shared, .. } => {
                let launch =
                    Launch { arguments: payload, grid, group, dynamic_shared_bytes: shared };
                let _mode = DefaultFloatMode::enter();
                // SAFETY: the caller vouches for the program and the arguments.
                with_workspace(|workspace| unsafe {
                    kernel.get().run_share(&launch, units, progress, workspace)
                })
                .map_err(failure)
            }
        }
    }
}

/// Lends this thread's workspace, or a temporary one to a thread that is already exiting.
#[inline]
fn with_workspace<R>(action: impl FnOnce(&mut Workspace) -> R) -> R {
    let kept = WORKSPACE.try_with(Cell::take).ok().flatten();
    let mut workspace = kept.unwrap_or_else(|| Box::new(Workspace::new()));
    let result = action(&mut workspace);
    let _ = WORKSPACE.try_with(|slot| slot.set(Some(workspace)));
    result
}
