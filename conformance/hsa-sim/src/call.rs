//! What every entry point that returns a status goes through.

use crate::status::*;
use crate::world::{self, Guard, World, finding};
use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU32, Ordering};

/// The process in which the runtime is initialised, or 0.
pub static OWNER: AtomicU32 = AtomicU32::new(0);

/// Declares entry points. Each body gets a [`Call`] and returns a [`Result`].
macro_rules! entries {
    ($(fn $name:ident($call:ident $(, $argument:ident: $type:ty)* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $crate::status::Status {
            $crate::call::run(stringify!($name), move |$call| $body)
        }
    )*};
}
pub(crate) use entries;

/// A call in progress. It holds the world's lock, except where it says otherwise.
pub struct Call {
    name: &'static str,
    world: Option<Guard>,
}

/// The callback of an iterator.
pub type Visit = Option<unsafe extern "C" fn(usize, usize) -> Status>;

pub fn run(name: &'static str, body: impl FnOnce(&mut Call) -> Result) -> Status {
    if ![0, std::process::id()].contains(&OWNER.load(Ordering::Relaxed)) {
        // The lock may have been held at the fork.
        finding(format_args!("{name}: called in the child of a fork"));
        return NOT_INITIALIZED;
    }
    let mut call = Call { name, world: Some(world::lock()) };
    if call.users == 0 && name != "hsa_init" {
        return call.refuse(NOT_INITIALIZED, "called before hsa_init or after hsa_shut_down");
    }
    // A failed cleanup still takes effect: nobody could do anything about it, or avoid the leak.
    let cleanups = ["_destroy", "_free", "_unlock", "_unmap_buffer", "_inactivate", "_shut_down"];
    match call.plan.count(name) {
        Some(status) if !cleanups.iter().any(|ending| name.ends_with(ending)) => status,
        injected => body(&mut call).err().or(injected).unwrap_or(0),
    }
}

impl Call {
    /// Reports a broken rule, and gives the status back.
    pub fn refuse(&self, status: Status, why: impl Display) -> Status {
        finding(format_args!("{}: {why}", self.name));
        status
    }

    /// Refuses the call with `INVALID_ARGUMENT` unless the rule holds.
    pub fn require(&self, holds: bool, otherwise: impl Display) -> Result {
        if holds { Ok(()) } else { Err(self.refuse(INVALID_ARGUMENT, otherwise)) }
    }

    /// Writes a result, with exactly the width of its type.
    pub fn put<T>(&self, out: usize, value: T) -> Result {
        self.require(out != 0, "the pointer for the result is null")?;
        // SAFETY: the address comes from C, where one that is not null must be writable.
        unsafe { (out as *mut T).write_unaligned(value) };
        Ok(())
    }

    /// Writes a text, padded with zeros or cut to `size` bytes.
    pub fn put_text(&self, out: usize, text: &str, size: usize) -> Result {
        let mut bytes = text.bytes().chain(std::iter::repeat(0)).take(size).enumerate();
        bytes.try_for_each(|(at, byte)| self.put(out + at, byte))
    }

    /// Reads a list that the caller passed.
    pub fn list<T: Copy>(&self, first: *const T, count: usize) -> Result<Vec<T>> {
        let rule = "a list must be null if it is empty, and only then";
        self.require(first.is_null() == (count == 0), rule)?;
        // SAFETY: the list comes from C, where it must be readable.
        Ok((0..count).map(|index| unsafe { first.add(index).read() }).collect())
    }

    /// Calls an iterator's callback for each item, with the lock released.
    pub fn visit(&mut self, items: Vec<usize>, visit: Visit, data: usize) -> Result {
        let visit = visit.ok_or_else(|| self.refuse(INVALID_ARGUMENT, "the callback is null"))?;
        self.world = None;
        // SAFETY: the callback and its data come from the caller.
        let stopped =
            items.into_iter().map(|item| unsafe { visit(item, data) }).find(|&it| it != 0);
        self.world = Some(world::lock());
        stopped.map_or(Ok(()), Err)
    }

    /// Releases the lock until the condition holds.
    pub fn wait_until(&mut self, holds: impl Fn(&World) -> bool) {
        world::changed();
        while !holds(self) {
            self.world = self.world.take().map(|world| world::sleep(world, None));
        }
    }

    /// The same, for a condition that pending work brings about. That runs without delay meanwhile.
    pub fn wait_for_work(&mut self, holds: impl Fn(&World) -> bool) {
        self.waiters += 1;
        self.wait_until(holds);
        self.waiters -= 1;
    }
}

impl Deref for Call {
    type Target = World;

    fn deref(&self) -> &World {
        self.world.as_ref().expect("each method that gives up the lock takes it again")
    }
}

impl DerefMut for Call {
    fn deref_mut(&mut self) -> &mut World {
        self.world.as_mut().expect("each method that gives up the lock takes it again")
    }
}
