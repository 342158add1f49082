//! A loaded kernel, and the choice of the code that serves a launch.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use offload_kernel_abi::{
    Checks, Isa, KernelInfo, Layout, Manifest, Parameter, ReferenceEntry, Variant, VectorEntry,
};

use crate::check::{Checking, Share};
use crate::fiber::StackSize;
use crate::slot::{Job, Turn};
use crate::warp::OpenSites;
use crate::{Fault, Progress, Workspace, resident, signal};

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

impl Launch {
    /// The number of groups.
    pub fn groups(&self) -> u64 {
        self.grid.into_iter().map(u64::from).product()
    }

    /// The number of threads in a group.
    pub fn group_threads(&self) -> usize {
        self.group.into_iter().product::<u32>() as usize
    }
}

/// A kernel of a [`crate::Module`]. It may only run while that module lives.
#[derive(Clone, Debug)]
pub struct Kernel(Arc<Code>);

#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub name: String,
    /// What the checker calls it.
    pub short_name: OnceLock<Arc<str>>,
    parameters: Vec<Parameter>,
    max_group_threads: u32,
    may_wait: bool,
    pub shared_bytes: usize,
    pub stack: StackSize,
    /// The format version of its image.
    pub version: u32,
    pub checks: Checks,
    #[cfg(feature = "testing")]
    pub has_wide_warps: bool,
    pub checking: Option<Checking>,
    pub reference: ReferenceEntry,
    /// The vector code that suits the processor, the preferred first.
    variants: Vec<(Variant, VectorEntry)>,
    pub open_sites: Arc<OpenSites>,
    handlers: Arc<signal::Handlers>,
}

impl Code {
    pub fn argument_bytes(&self) -> usize {
        self.parameters.last().map_or(0, |last| last.offset as usize + last.size as usize)
    }

    /// What messages call it.
    pub fn title(&self) -> String {
        match offload_image::readable(&self.name) {
            readable if readable == self.name => format!("kernel {readable}"),
            readable => format!("kernel {readable} ({})", self.name),
        }
    }
}

impl Kernel {
    /// Binds `info` to the addresses of its loaded image, keeping vector code up to `ceiling`.
    pub(crate) fn new(
        info: &KernelInfo,
        manifest: &Manifest,
        addresses: &[usize],
        ceiling: Option<Isa>,
        checking: Option<Checking>,
    ) -> Self {
        let isas = info.variants.iter().map(|variant| Some(variant.isa));
        let best = isas.filter(|isa| *isa <= ceiling).max().flatten();
        // AVX2's code also serves AVX-512, whose tiles may be missing or too wide for a group.
        let serves = |isa: Isa| Some(isa) == best || isa == Isa::Avx2 && best > Some(isa);
        let is_flat = |it: &&Variant| it.tile.layout == Layout::Flat;
        let flat = info.variants.iter().filter(is_flat).filter(|it| Some(it.isa) <= best);
        let variants = info.variants.iter().filter(|it| serves(it.isa) && !is_flat(it));
        let variants = variants.chain(flat.max_by_key(|it| it.isa));
        let variants = variants.map(|variant| {
            let address = addresses[variant.entry as usize];
            // SAFETY: the manifest says that this address is a vector entry.
            (*variant, unsafe { std::mem::transmute::<usize, VectorEntry>(address) })
        });
        let reference = addresses[info.reference as usize];
        Self(Arc::new(Code {
            name: info.name.clone(),
            short_name: OnceLock::new(),
            parameters: info.parameters.clone(),
            shared_bytes: info.shared_bytes as usize,
            max_group_threads: info.max_group_threads,
            stack: StackSize::new(manifest),
            may_wait: info.may_wait,
            version: manifest.version,
            checks: manifest.checks,
            #[cfg(feature = "testing")]
            has_wide_warps: false,
            open_sites: Arc::default(),
            handlers: Arc::default(),
            checking,
            // SAFETY: the manifest says that this address is a reference entry.
            reference: unsafe { std::mem::transmute::<usize, ReferenceEntry>(reference) },
            variants: variants.collect(),
        }))
    }

    /// The same with 64 lanes in a warp, as some GPUs have. It must have been written for that: a lane
    /// operation gives it an [`offload_kernel_abi::Exchange`] for each half of the warp, side by side.
    /// Only the reference executor does this, and not for a checked image.
    #[cfg(feature = "testing")]
    pub fn with_wide_warps(&self) -> Option<Self> {
        let code = Code { has_wide_warps: true, variants: Vec::new(), ..Code::clone(&self.0) };
        code.checking.is_none().then(|| Self(Arc::new(code)))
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
        self.0.argument_bytes()
    }

    /// Whether it was built with `--check`.
    pub fn is_checked(&self) -> bool {
        self.0.checking.is_some()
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
    #[cfg(feature = "testing")]
    pub fn executor_for(&self, launch: &Launch) -> Executor {
        self.variant_for(launch).map_or(Executor::Reference, |_| Executor::Vector)
    }

    /// The vector code that runs the given launch, if any does.
    #[cfg(feature = "testing")]
    pub fn variant_of(&self, launch: &Launch) -> Option<Variant> {
        self.variant_for(launch).map(|&(variant, _)| variant)
    }

    /// The variant that takes the fewest registers to cover a group, and of those the one that wastes the
    /// fewest lanes. Flat tiles gather everything, so their registers count three times.
    fn variant_for(&self, launch: &Launch) -> Option<&(Variant, VectorEntry)> {
        let cost = |(Variant { tile, isa, .. }, _): &&(Variant, VectorEntry)| {
            let lanes = tile.count(launch.group) * tile.lanes();
            let registers = if *isa == Isa::Avx512 { lanes } else { 2 * lanes };
            (if tile.layout == Layout::Flat { 3 * registers } else { registers }, lanes)
        };
        let variants = self.0.variants.iter();
        variants.filter(|(it, _)| it.tile.serves(launch.grid, launch.group)).min_by_key(cost)
    }

    /// Runs a whole launch on this thread.
    ///
    /// # Safety
    ///
    /// The kernel's module is alive. `launch.arguments` points to [`Self::argument_bytes`] bytes
    /// that the kernel may act on. No size in `launch` is zero, and a group has at most
    /// [`crate::MAX_GROUP_THREADS`] threads.
    pub unsafe fn run(&self, launch: &Launch, workspace: &mut Workspace) -> Result<(), Fault> {
        let all = std::iter::once(0..launch.groups());
        // SAFETY: the caller's promises are passed on.
        unsafe { self.run_share(launch, all, &Progress::new(1), workspace) }
    }

    /// Runs this thread's share of a launch. The threads that take part have one `progress`, and
    /// their `claims` are ranges of linear group ids, x fastest, that together cover the grid once.
    ///
    /// A kernel that may wait ignores the claims, since its groups have to start in rising order.
    /// If another thread's share fails, this one may end early, and reports nothing.
    ///
    /// # Safety
    ///
    /// As for [`Self::run`], and the claims lie within the grid.
    #[inline]
    pub unsafe fn run_share(
        &self,
        launch: &Launch,
        claims: impl Iterator<Item = Range<u64>>,
        progress: &Progress,
        workspace: &mut Workspace,
    ) -> Result<(), Fault> {
        let _catching = self.0.handlers.catch_faults();
        let share = Share::new(&self.0, launch, progress);
        let variant = self.variant_for(launch);
        let job = Job::new(&self.0, launch, variant, share.as_ref());
        let outcome = if self.0.may_wait {
            // SAFETY: the caller vouches for the launch.
            unsafe { resident::run(job, progress, workspace) }
        } else {
            let slot = workspace.slot(0);
            claims.filter(|groups| !groups.is_empty()).try_for_each(|groups| {
                slot.reserve(job)?;
                // SAFETY: the caller vouches for the launch, and the slot is cleared below.
                unsafe {
                    slot.start(job, groups);
                    // An image of format version 1 yields whether it waits or not.
                    while slot.resume(job)? != Turn::Finished && !progress.has_failed() {}
                }
                Ok(())
            })
        };
        workspace.slots.iter_mut().for_each(|slot| slot.clear(job));
        let outcome = outcome.inspect_err(|_| progress.fail());
        match share {
            Some(share) => share.finish(outcome),
            None => outcome,
        }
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
