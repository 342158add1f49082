//! Contexts, which own allocations, queues, programs and the list of pending releases.
//!
//! Most calls name an object but not its context, so the runtime's tables index the objects of all
//! contexts. Each object records its owner.

use crate::device::Device;
use crate::handle::Kind;
use crate::host_function::cyclic_wait;
use crate::pending::{PendingWork, TrackedQueue};
use crate::queue::wait_for_all;
use crate::tools::{Call, Operation};
use crate::{Handle, Runtime};
use offload_hal::{Result, error};
use offload_sync::Spin;
use std::borrow::Cow;
use std::sync::Arc;

pub(crate) struct Context {
    pub handle: Handle,
    /// `None` in the default context, which has every device.
    devices: Option<Vec<Handle>>,
    pub pending: Arc<PendingWork>,
}

impl Context {
    pub fn new_default() -> Arc<Self> {
        let handle = Kind::Context.new_handle();
        Arc::new(Self { handle, devices: None, pending: PendingWork::new(None) })
    }
}

impl Runtime {
    /// The context of the calls that take none.
    pub fn default_context(&self) -> Handle {
        self.default_context.handle
    }

    /// Makes a context for devices of one platform.
    pub fn create_context(&self, devices: Vec<Handle>) -> Result<Handle> {
        const SUBJECT: &str = "an element of Devices";
        let first = self.device(devices.first().copied().unwrap_or_default(), SUBJECT)?;
        for &handle in &devices {
            if self.device(handle, SUBJECT)?.platform != first.platform {
                let error = error!(
                    InvalidDevice,
                    "{:#x} is of another platform than the first; expected devices of one platform",
                    handle.0
                );
                return Err(error.about(SUBJECT));
            }
        }
        let (devices, pending) =
            (Some(devices), PendingWork::new(Some(&self.default_context.pending)));
        self.contexts.insert(|handle| Arc::new(Context { handle, devices, pending }))
    }

    /// Waits for a context's work, and releases it with all that it still owns.
    pub fn destroy_context(&self, handle: Handle) -> Result {
        if handle == self.default_context() {
            let error =
                error!(InvalidContext, "is the default one; expected one from olxCreateContext");
            return Err(error.about("Context"));
        }
        let pending = &Arc::clone(&self.contexts.get(handle, "Context")?.pending);
        // Its host functions may use it, so they finish while it still works.
        wait_for_all(&pending.busy_queues(), |_| false)
            .ok_or_else(|| cyclic_wait!(InvalidContext, "Context", handle))??;
        let context = self.contexts.remove(handle, "Context")?;
        // Another thread may still be adding something.
        Spin::until(|| Arc::strong_count(&context) == 1);
        // Tools are told of each leftover, and one's failure does not keep the rest from going.
        for queue in self.queues.handles(|queue| queue.context == handle) {
            let describe = || Call { queue, ..Call::new(Operation::QueueDestroy) };
            let _ = self.observe(describe, || self.destroy_queue(queue));
        }
        // This is what was added during the first wait.
        wait_for_all(&pending.busy_queues(), |_| false);
        pending.collect_from(usize::MAX);
        for program in self.programs.handles(|program| program.context == handle) {
            let describe = || Call { program, ..Call::new(Operation::ProgramUnload) };
            let _ = self.observe(describe, || self.destroy_program(program));
        }
        for address in self.regions.bases_of(handle) {
            let describe = || Call { address, ..Call::new(Operation::Free) };
            let _ = self.observe(describe, || self.free(None, address));
        }
        pending.prune();
        Ok(())
    }

    /// A context's platform and devices. The default one has no platform, and gives the devices that
    /// have been listed.
    pub fn context_info(&self, handle: Handle) -> Result<(Handle, Vec<Handle>)> {
        Ok(match &self.context(Some(handle))?.devices {
            Some(devices) => (self.device(devices[0], "Device")?.platform, devices.clone()),
            None => (Handle::default(), self.tools.devices()),
        })
    }

    /// The context that a call names, or else the default one.
    #[inline]
    pub(crate) fn context(&self, handle: Option<Handle>) -> Result<Cow<'_, Arc<Context>>> {
        match handle.filter(|&handle| handle != self.default_context()) {
            Some(handle) => self.contexts.get(handle, "Context").map(Cow::Owned),
            None => Ok(Cow::Borrowed(&self.default_context)),
        }
    }

    /// The same, with a device that must be one of its own.
    #[inline]
    pub(crate) fn context_and_device(
        &self,
        context: Option<Handle>,
        device: Handle,
    ) -> Result<(Cow<'_, Arc<Context>>, &Arc<Device>)> {
        let (context, found) = (self.context(context)?, self.device(device, "Device")?);
        if context.devices.as_ref().is_some_and(|devices| !devices.contains(&device)) {
            let error = error!(
                InvalidDevice,
                "{:#x} is not in context {:#x}; expected one of its devices",
                device.0,
                context.handle.0
            );
            return Err(error.about("Device"));
        }
        Ok((context, found))
    }

    /// The queues of all contexts that may have unfinished work.
    pub(crate) fn busy_queues(&self) -> Vec<Arc<TrackedQueue>> {
        self.default_context.pending.all_contexts().iter().flat_map(|it| it.busy_queues()).collect()
    }

    /// Carries out every release that is due.
    pub(crate) fn collect_all(&self) {
        self.default_context
            .pending
            .all_contexts()
            .iter()
            .for_each(|it| it.collect_from(usize::MAX));
    }
}
