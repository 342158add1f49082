//! What every entry point goes through, and the checks that many of them share.

use crate::engine::{self, Point};
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::{self, Guard, Id, World, finding};
use std::cell::Cell;
use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

/// The process that called `cuInit`, or 0.
pub static OWNER: AtomicU32 = AtomicU32::new(0);
/// `!OPTIONS.checks`, from `cuInit` on, where it is cheaper to read.
pub static UNCHECKED: AtomicBool = AtomicBool::new(false);

/// Another name for the null stream.
pub const LEGACY_STREAM: Id = 1;
const MAX_DEPTH: usize = 16;

/// A thread's stack of contexts. It has no destructor, so that exit handlers can use it.
pub struct Stack {
    contexts: [Cell<Id>; MAX_DEPTH],
    depth: Cell<usize>,
}

thread_local! {
    pub static STACK: Stack =
        const { Stack { contexts: [const { Cell::new(0) }; MAX_DEPTH], depth: Cell::new(0) } };
    pub static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

impl Stack {
    pub fn top(&self) -> Option<Id> {
        Some(self.contexts[self.depth.get().checked_sub(1)?].get())
    }

    pub fn pop(&self) -> Option<Id> {
        self.top().inspect(|_| self.depth.set(self.depth.get() - 1))
    }

    pub fn push(&self, context: Id) -> Option<()> {
        self.contexts.get(self.depth.get())?.set(context);
        self.depth.set(self.depth.get() + 1);
        Some(())
    }
}

/// Declares entry points. Each body gets a [`Call`] and returns a [`Result`]. The block after
/// `unchecked`, if there is one, is all that the function does when checks are off.
macro_rules! entries {
    ($(
        fn $name:ident($call:ident $(, $argument:ident: $type:ty)* $(,)?) $body:block
        $(unchecked $shortcut:block)?
    )*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $crate::status::Status {
            $(if $crate::call::UNCHECKED.load(std::sync::atomic::Ordering::Relaxed) {
                let () = $shortcut;
                return 0;
            })?
            $crate::call::run(stringify!($name), move |$call| $body)
        }
    )*};
}
pub(crate) use entries;

/// Where a call puts a result.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// For a result that the caller may do without.
    pub fn offer(&self, value: T) {
        if !self.0.is_null() {
            // SAFETY: these only come from C, where a pointer that is not null must be writable.
            unsafe { self.0.write(value) };
        }
    }
}

/// A call in progress. It holds the world's lock, except while it waits.
pub struct Call {
    name: &'static str,
    world: Option<Guard>,
    /// Whether the call takes effect even on a faulted context, as destroying something does.
    is_cleanup: bool,
    fault: Option<Status>,
}

#[inline(never)]
pub fn run(name: &'static str, body: impl FnOnce(&mut Call) -> Result) -> Status {
    let owner = OWNER.load(Ordering::Relaxed);
    if owner != 0 && owner != std::process::id() {
        // The lock may have been held at the fork. Finding out by `cuInit` breaks no rule.
        if !is_allowed_before_init(name) {
            finding(format_args!("{name}: called in the child of a fork"));
        }
        return NOT_INITIALIZED;
    }
    let is_cleanup = ["Destroy", "Free", "Unload", "Unmap", "Unregister", "Release", "PopCurrent"]
        .iter()
        .any(|word| name.contains(word));
    let mut call = Call { name, world: Some(world::lock()), is_cleanup, fault: None };
    if IN_CALLBACK.get() {
        return call.refuse(NOT_PERMITTED, "called from a stream callback");
    } else if call.has_exited {
        return DEINITIALIZED;
    } else if owner == 0 && !is_allowed_before_init(name) {
        return call.refuse(NOT_INITIALIZED, "called before cuInit");
    } else if call.is_forbidden_by_capture(name) {
        return call.refuse(STREAM_CAPTURE_UNSUPPORTED, "it spoils a capture that is under way");
    }
    // A failed cleanup still takes effect: nobody could do anything about it, or avoid the leak.
    match call.take_injection() {
        Some(status) if !is_cleanup => status,
        injected => body(&mut call).err().or(injected).or(call.fault).unwrap_or(0),
    }
}

fn is_allowed_before_init(name: &str) -> bool {
    matches!(name, "cuInit" | "cuDriverGetVersion")
}

impl Call {
    /// Counts the call, and says if it is the one to fail.
    fn take_injection(&mut self) -> Option<Status> {
        let name = self.name;
        let status = self.plan.count(name)?;
        if is_sticky(status) {
            // The status promises that work has stopped. With no context current, it may be anyone's.
            let stopped = self.current().map_or(0..self.devices.len(), |device| device..device + 1);
            stopped.for_each(|device| self.fault_device(device, status));
        }
        Some(status)
    }

    /// Reports a broken rule, and gives the status back.
    pub fn refuse(&self, status: Status, why: impl Display) -> Status {
        finding(format_args!("{}: {why}", self.name));
        status
    }

    /// Refuses the call with `INVALID_VALUE` unless the rule holds.
    pub fn require(&self, holds: bool, otherwise: impl Display) -> Result {
        if holds { Ok(()) } else { Err(self.refuse(INVALID_VALUE, otherwise)) }
    }

    pub fn put<T>(&self, out: Out<T>, value: T) -> Result {
        self.require(!out.0.is_null(), "the pointer for the result is null")?;
        out.offer(value);
        Ok(())
    }

    /// Refuses a function that the simulated driver version does not have.
    pub fn since(&self, version: u32) -> Result {
        match OPTIONS.driver >= version {
            true => Ok(()),
            false => Err(self.refuse(NOT_FOUND, "this driver version has no such function")),
        }
    }

    pub fn ordinal(&self, device: i32) -> Result<usize> {
        let known = usize::try_from(device).ok().filter(|&device| device < self.devices.len());
        known
            .ok_or_else(|| self.refuse(INVALID_DEVICE, format_args!("there is no device {device}")))
    }

    fn find_context(&self, context: Id) -> Option<usize> {
        self.devices.iter().position(|device| device.retains > 0 && device.context == context)
    }

    pub fn device_of(&self, context: Id) -> Result<usize> {
        let device = self.find_context(context);
        device.ok_or_else(|| self.refuse(INVALID_CONTEXT, "the context is not retained"))
    }

    pub fn current(&self) -> Option<usize> {
        self.find_context(STACK.with(Stack::top)?)
    }

    /// The device of the current context, which must not have faulted.
    pub fn device(&mut self) -> Result<usize> {
        let Some(device) = self.current() else {
            return Err(self.refuse(INVALID_CONTEXT, "no live context is current on this thread"));
        };
        self.fault = self.devices[device].fault;
        self.fault.filter(|_| !self.is_cleanup).map_or(Ok(device), Err)
    }

    /// Checks an object, given its device if it exists, against the current context.
    pub fn own(&mut self, what: &str, owner: Option<usize>) -> Result<usize> {
        let device = self.device()?;
        match owner {
            Some(owner) if owner == device => Ok(device),
            Some(_) => {
                Err(self.refuse(INVALID_HANDLE, format_args!("the {what} is another context's")))
            }
            None => Err(self.refuse(INVALID_HANDLE, format_args!("there is no such {what}"))),
        }
    }

    /// The stream that a handle names in the current context.
    pub fn stream(&mut self, handle: Id) -> Result<Id> {
        let device = self.device()?;
        let id = if handle <= LEGACY_STREAM { self.devices[device].null_stream } else { handle };
        let stream = self.streams.get(&id).filter(|stream| !stream.is_destroyed);
        self.own("stream", stream.map(|stream| stream.device)).map(|_| id)
    }

    /// Waits for a point with the lock released, and then reports any fault.
    pub fn wait_for(&mut self, point: Point) -> Result {
        self.block_until(point);
        self.device().map(drop)
    }

    fn block_until(&mut self, point: Point) {
        self.world = self.world.take().map(|world| engine::wait_for(world, point));
    }

    /// Waits for the current context's work, as the driver may before it releases something. Streams
    /// with a callback are left out, since nothing says that the driver waits for the host's code.
    pub fn wait_for_device(&mut self) {
        let device = self.current();
        let streams = self.streams.iter().filter(|(_, stream)| Some(stream.device) == device);
        let streams = streams.filter(|(_, stream)| !stream.has_callback());
        let ends: Vec<_> = streams.map(|(&id, _)| self.end_of(id)).collect();
        ends.into_iter().for_each(|end| self.block_until(end));
    }

    /// Waits until a stream has room for more work.
    pub fn wait_for_room(&mut self, stream: Id) {
        self.block_until(self.end_of(stream).before(OPTIONS.depth - 1));
    }
}

impl Deref for Call {
    type Target = World;

    fn deref(&self) -> &World {
        self.world.as_ref().expect("the lock is only given up inside `block_until`")
    }
}

impl DerefMut for Call {
    fn deref_mut(&mut self) -> &mut World {
        self.world.as_mut().expect("the lock is only given up inside `block_until`")
    }
}
