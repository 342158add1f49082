//! Running a target region: mapping its items, making its arguments and launching its kernel.

mod grid;
mod initial_thread;
mod kernel;
mod private;

pub use grid::Limits;
pub use initial_thread::InitialThreads;
pub use kernel::Kernel;

use crate::abi::{self, Clauses, MapType, PackedArguments, Shape};
use crate::device::Device;
use crate::map::{Items, Role};
use crate::ompt;
use crate::report::{Result, info};
use private::Privates;
use smallvec::SmallVec;

/// What a launch asks for, whichever version of the call it came through.
pub struct Region {
    pub clauses: Clauses,
    pub count: usize,
    pub shape: Shape,
    pub trip_count: u64,
    /// Whether the kernel's first parameter is the launch's environment.
    pub takes_environment: bool,
}

impl Device {
    /// # Safety
    ///
    /// The region must be the kernel's, as clang describes it.
    pub unsafe fn run(&'static self, kernel: &Kernel, region: &Region) -> Result {
        if region.shape.flags & Shape::PACKED != 0 {
            // SAFETY: the caller vouches for the record, and for the kernel with its bytes.
            return unsafe {
                let packed = region.clauses.begins.cast::<PackedArguments>().as_ref();
                self.launch(kernel, region, packed.map_or(&[], |it| abi::array(it.data, it.size)))
            };
        }
        let (mut items, mut privates) = (Items::new(true), Privates::new(self));
        let mut words = SmallVec::<[usize; 16]>::new();
        // SAFETY: the caller vouches for the items, and for the kernel with their addresses.
        unsafe {
            items.gather(self, &region.clauses, region.count)?;
            self.enter(&mut items.list)?;
            if region.takes_environment {
                words.push(privates.launch_environment(kernel.reduction_bytes)?);
            }
            for item in &items.list {
                let word = match item.role {
                    Role::Private => privates.add(item)?,
                    Role::Capture { field } => privates.capture(field, item).map(|()| 0)?,
                    // A firstprivate pointer has no size, unlike an integer or `is_device_ptr`.
                    Role::Literal if item.size > 0 => item.base,
                    _ => (item.device_base())
                        .or_else(|| self.indirect_function(item.base))
                        .unwrap_or(item.base),
                };
                if item.kind.has(MapType::PARAMETER) {
                    words.push(word);
                }
            }
            let bytes = abi::array(words.as_ptr().cast::<u8>(), size_of_val(&*words));
            self.launch(kernel, region, bytes)?;
            self.leave(&mut items.list)
        }
    }

    /// # Safety
    ///
    /// The kernel must be sound with these arguments.
    #[inline]
    unsafe fn launch(&self, kernel: &Kernel, region: &Region, arguments: &[u8]) -> Result {
        let (handle, symbol, name) = (self.handle, kernel.symbol, kernel.name);
        ompt::submit(region.shape.teams[0], || {
            if self.is_cpu() {
                info!(Launches, self, "launching kernel {name:?}");
                // The region starts its own teams and threads.
                let grid = grid::launch_size([1; 3], [1; 3], 0);
                // SAFETY: the caller vouches for the kernel.
                let call = || unsafe { handle.launch(symbol, arguments, &grid) };
                return initial_thread::run(kernel.imports, region.shape.threads[0] > 0, call);
            }
            let grid = self.limits.grid(&kernel.configuration, &region.shape, region.trip_count);
            let [teams, threads] = [grid.NumGroups, grid.GroupSize].map(|it| [it.x, it.y, it.z]);
            info!(
                Launches,
                self,
                "launching kernel {name:?} with {teams:?} teams of {threads:?} threads in {} mode",
                kernel.configuration.mode.name()
            );
            // SAFETY: the caller vouches for the kernel.
            unsafe { handle.launch(symbol, arguments, &grid) }
        })
    }
}
