//! A loaded kernel, and the choice of the code that serves a launch.

use std::ops::Range;
use std::sync::Arc;

use offload_kernel_abi::{
    Isa, KernelInfo, Layout, Manifest, Parameter, ReferenceEntry, SHARED_MARGIN, Thread, Variant,
    VectorEntry, dynamic_shared_offset,
};

use crate::check::{Finding, Heap};
use crate::fiber::{Fiber, StackSize, Trap, Wait};
use crate::{Fault, Workspace};

/// A way to run a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Executor {
    /// Threads are the lanes of vector instructions.
    Vector,
    /// Each thread is a fiber running scalar code.
    Reference,
}

/// What all the groups of a launch have in common.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// The parameters as a C struct, aligned to 8 bytes.
    pub arguments: *const u8,
    /// The number of groups along each axis.
    pub grid: [u32; 3],
    /// The number of threads in a group along each axis.
    pub group: [u32; 3],
    /// The shared memory that each group gets beyond the kernel's own.
    pub dynamic_shared_bytes: u32,
}

/// A kernel of a [`crate::Module`]. It may only run while that module lives.
#[derive(Clone, Debug)]
pub struct Kernel(Arc<Code>);

#[derive(Clone, Debug)]
struct Code {
    name: String,
    parameters: Vec<Parameter>,
    shared_bytes: usize,
    max_group_threads: u32,
    stack: StackSize,
    is_checked: bool,
    has_wide_warps: bool,
    heap: Option<Arc<dyn Heap>>,
    reference: ReferenceEntry,
    /// The vector code for one instruction set, the preferred first.
    variants: Vec<(Variant, VectorEntry)>,
}

impl Kernel {
    /// Binds `info` to the addresses of its loaded image, keeping vector code up to `ceiling`.
    pub(crate) fn new(
        info: &KernelInfo,
        manifest: &Manifest,
        addresses: &[usize],
        ceiling: Option<Isa>,
        heap: Option<Arc<dyn Heap>>,
    ) -> Self {
        let isas = info.variants.iter().map(|variant| Some(variant.isa));
        let best = isas.filter(|isa| *isa <= ceiling).max().flatten();
        let variants = info.variants.iter().filter(|variant| Some(variant.isa) == best);
        let variants = variants.map(|variant| {
            let address = addresses[variant.entry as usize];
            // SAFETY: the manifest says that this address is a vector entry.
            (*variant, unsafe { std::mem::transmute::<usize, VectorEntry>(address) })
        });
        let reference = addresses[info.reference as usize];
        Self(Arc::new(Code {
            name: info.name.clone(),
            parameters: info.parameters.clone(),
            shared_bytes: info.shared_bytes as usize,
            max_group_threads: info.max_group_threads,
            stack: StackSize::new(manifest),
            is_checked: manifest.is_checked,
            has_wide_warps: false,
            heap,
            // SAFETY: the manifest says that this address is a reference entry.
            reference: unsafe { std::mem::transmute::<usize, ReferenceEntry>(reference) },
            variants: variants.collect(),
        }))
    }

    /// The same with 64 lanes in a warp, for simulating a GPU that has them. It must have been written
    /// for that: a lane operation gives it an [`offload_kernel_abi::Exchange`] for each half of the
    /// warp, side by side. Only the reference executor does this, and not for a checked image.
    pub fn with_wide_warps(&self) -> Option<Self> {
        let code = Code { has_wide_warps: true, variants: Vec::new(), ..Code::clone(&self.0) };
        (!code.is_checked).then(|| Self(Arc::new(code)))
    }

    /// Its symbol name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its parameters, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// Where its last parameter ends.
    pub fn argument_bytes(&self) -> usize {
        self.0.parameters.last().map_or(0, |last| last.offset as usize + last.size as usize)
    }

    /// The size of its static shared memory.
    pub fn static_shared_bytes(&self) -> usize {
        self.0.shared_bytes
    }

    /// The most threads that it allows in a group.
    pub fn max_group_threads(&self) -> u32 {
        self.0.max_group_threads
    }

    /// How it runs, unless a launch has a shape that none of its vector code serves.
    pub fn executor(&self) -> Executor {
        if self.0.variants.is_empty() { Executor::Reference } else { Executor::Vector }
    }

    /// How it runs the given launch.
    pub fn executor_for(&self, launch: &Launch) -> Executor {
        self.variant_for(launch).map_or(Executor::Reference, |_| Executor::Vector)
    }

    /// The variant that wastes the fewest lanes. Flat tiles gather everything, so they come last.
    fn variant_for(&self, launch: &Launch) -> Option<&(Variant, VectorEntry)> {
        let variants = self.0.variants.iter();
        variants.filter(|(variant, _)| variant.tile.serves(launch.grid, launch.group)).min_by_key(
            |(Variant { tile, .. }, _)| {
                (tile.layout == Layout::Flat, tile.count(launch.group) * tile.lanes())
            },
        )
    }

    /// Runs the groups with the given linear ids, x fastest, one after another.
    ///
    /// # Safety
    ///
    /// The kernel's module is alive. `launch.arguments` points to [`Self::argument_bytes`] bytes
    /// that the kernel may act on. No size in `launch` is zero, a group has at most
    /// [`crate::MAX_GROUP_THREADS`] threads, and `groups` lies within the grid.
    pub unsafe fn run(
        &self,
        launch: &Launch,
        groups: Range<u64>,
        workspace: &mut Workspace,
    ) -> Result<(), Fault> {
        if groups.is_empty() {
            return Ok(());
        }
        let code = &*self.0;
        let dynamic_offset = dynamic_shared_offset(code.shared_bytes);
        let shared_bytes = dynamic_offset + launch.dynamic_shared_bytes as usize;
        let margin = workspace.shared.reserve(shared_bytes + 2 * SHARED_MARGIN, "shared memory")?;
        let shared = margin.wrapping_add(SHARED_MARGIN);
        let mut thread = Thread {
            arguments: launch.arguments,
            shared,
            dynamic_shared: shared.wrapping_add(dynamic_offset),
            shared_end: shared.wrapping_add(shared_bytes),
            private: std::ptr::null_mut(),
            private_end: std::ptr::null_mut(),
            stack_limit: std::ptr::null_mut(),
            grid: launch.grid,
            group: launch.group,
            group_id: position(groups.start, launch.grid),
            thread_id: [0; 3],
            lane: 0,
        };

        let outcome = if let Some(&(variant, entry)) = self.variant_for(launch) {
            let size = code.stack.for_vector_code();
            let stack_bytes = size.total();
            let bytes = stack_bytes + variant.scratch_bytes(launch.group);
            let stack = workspace.private.reserve(bytes, "private memory")?;
            let (scratch, count) = (stack.wrapping_add(stack_bytes), groups.end - groups.start);
            let mut fiber = Fiber::new(thread);
            // SAFETY: the stack and scratch memory were just reserved, the fiber stays in place,
            // and the caller vouches for the launch.
            unsafe {
                fiber.start(stack, size, bytes, move |t| entry(t, shared, scratch, count));
                match fiber.resume() {
                    Wait::Trapped(trap) => Err(trap),
                    _ => Ok(()),
                }
            }
        } else {
            let threads = launch.group.iter().product::<u32>() as usize;
            let stacks = workspace.private.reserve(threads * code.stack.total(), "stacks")?;
            workspace.scheduler.reserve(threads)?;
            let Workspace { scheduler, checker, .. } = workspace;
            scheduler.has_wide_warps = code.has_wide_warps;
            if code.is_checked {
                checker.begin_run(&thread, code.heap.clone())?;
            }
            let outcome = groups.into_iter().try_for_each(|group| {
                let checker = code.is_checked.then_some(&mut *checker);
                thread.group_id = position(group, launch.grid);
                // SAFETY: there is a stack for each thread, and the caller vouches for the launch.
                unsafe { scheduler.run(code.reference, &thread, stacks, code.stack, checker) }
            });
            if code.is_checked {
                checker.end_run();
            }
            outcome
        };
        outcome.map_err(|trap| self.explain(&trap, workspace.checker.take_finding(), launch))
    }

    #[cold]
    fn explain(&self, trap: &Trap, finding: Option<Finding>, launch: &Launch) -> Fault {
        let (thread_id, reason) = match finding {
            Some(Finding { thread, text }) => (position(thread as u64, launch.group), text.into()),
            None => {
                // SAFETY: with no finding, the reason is a C string in the image, which is alive
                // during `run`.
                let reason = unsafe { std::ffi::CStr::from_ptr(trap.reason) };
                (trap.thread_id, reason.to_string_lossy())
            }
        };
        let name = match offload_image::readable(self.name()) {
            name if name == self.name() => name,
            name => format!("{name} ({})", self.name()),
        };
        let group_id = trap.group_id;
        Fault::Trap(format!("kernel {name}, group {group_id:?}, thread {thread_id:?}: {reason}"))
    }
}

/// The coordinates of the `index`th point in a box, x fastest.
pub(crate) fn position(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    if index < x {
        return [index as u32, 0, 0];
    }
    [(index % x) as u32, (index / x % y) as u32, (index / x / y) as u32]
}
