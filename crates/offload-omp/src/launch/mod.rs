//! Running a target region: mapping its items, making its arguments and launching its kernel.

mod grid;
mod inherited;
mod initial_thread;
mod kernel;
mod private;

pub use grid::Limits;
pub use initial_thread::{InitialThreads, is_region_thread};
pub use kernel::{Code, Kernel};

use crate::abi::{self, Clauses, LaunchShape, MapType, PackedArguments};
use crate::device::Device;
use crate::map::{Items, Role};
use crate::report::{Result, error, info};
use crate::{module, ompt};
use private::Privates;
use smallvec::SmallVec;

/// What a launch asks for, whichever version of the call it came through.
pub struct Region {
    pub clauses: Clauses,
    pub count: usize,
    pub shape: LaunchShape,
    pub trip_count: u64,
    /// Whether the kernel's first parameter is the launch's environment.
    pub takes_environment: bool,
}

impl Device {
    /// # Safety
    ///
    /// The region must be the kernel's, as clang describes it.
    pub unsafe fn run(&'static self, kernel: &Kernel, region: &Region) -> Result {
        if region.shape.flags & LaunchShape::PACKED != 0 {
            if !matches!(kernel.code, Code::Grid { .. }) {
                return Err(error!(
                    "a <<<...>>> launch needs a kernel that runs on a grid, but clang's image for the \
                     CPU has plain functions; build the program for a GPU"
                ));
            }
            // SAFETY: the caller vouches for the record, and for the kernel with its bytes.
            return unsafe {
                let packed = region.clauses.begins.cast::<PackedArguments>().as_ref();
                let bytes = packed.map_or(&[][..], |it| abi::array(it.data, it.size));
                self.launch(kernel, region, bytes)
            };
        }
        let (mut items, mut privates) = (Items::new(true), Privates::new(self));
        let mut words = SmallVec::<[usize; 16]>::new();
        // SAFETY: the caller vouches for the items, and for the kernel with their addresses.
        unsafe {
            items.gather(self, &region.clauses, region.count)?;
            self.enter(&mut items.list)?;
            self.update_mirrors()?;
            if region.takes_environment {
                words.push(privates.launch_environment(kernel.code.reduction_bytes())?);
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
        let (handle, name) = (self.handle, kernel.name);
        let call = |function: &(dyn Fn() -> Result + Sync)| {
            info!(Launches, self, "launching kernel {name:?}");
            initial_thread::run(kernel.imports, region.shape.threads[0] > 0, function)
        };
        ompt::submit(region.shape.teams[0], || match kernel.code {
            Code::Function(symbol) => {
                let grid = grid::launch_size([1; 3], [1; 3], 0);
                // SAFETY: the caller vouches for the kernel.
                call(&|| unsafe { handle.run(symbol, &grid, arguments) })
            }
            Code::Inherited(address) => call(&|| {
                // SAFETY: as above, and the image stays loaded.
                unsafe { inherited::call(address, arguments) };
                Ok(())
            }),
            Code::Grid { symbol, ref configuration, .. } => {
                let grid = self.limits.grid(configuration, &region.shape, region.trip_count);
                let [teams, threads] =
                    [grid.NumGroups, grid.GroupSize].map(|it| [it.x, it.y, it.z]);
                info!(
                    Launches,
                    self,
                    "launching kernel {name:?} with {teams:?} teams of {threads:?} threads in {} mode",
                    configuration.mode.name()
                );
                // SAFETY: the caller vouches for the kernel.
                unsafe { handle.run(symbol, &grid, arguments) }
                    .map_err(|cause| module::with_rpc_hint(cause, kernel.has_rpc_client))
            }
        })
    }
}
