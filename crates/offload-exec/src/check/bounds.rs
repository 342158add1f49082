//! Whether an access stays within what its pointer was derived from.
//!
//! It goes by the base pointer and not by the address, so an overrun that lands in a neighbour is
//! caught all the same. Memory that the runtime knows nothing of only has to be mapped.

use std::ffi::c_char;
use std::ops::Range;
use std::sync::Arc;

use offload_kernel_abi::{CheckedOp, Object, Site, Thread};

use super::mappings::{Mappings, Right};
use super::{Heap, text};

/// How many allocations, and how many pointers to other memory, are remembered. The heap's answers
/// take a lock, and hold for the whole of a launch.
const REMEMBERED: usize = 16;
/// An address this low comes from a null pointer.
const NULL_BYTES: usize = 1 << 16;

pub struct Trouble {
    pub kind: &'static str,
    /// Ends a sentence about the access.
    pub detail: String,
}

#[derive(Default)]
pub struct Bounds {
    heap: Option<Arc<dyn Heap>>,
    /// With their names.
    shared_variables: Vec<(Range<usize>, *const c_char)>,
    allocations: [Range<usize>; REMEMBERED],
    plain_bases: [usize; REMEMBERED],
    misses: usize,
    mappings: Mappings,
}

fn holds(extent: &Range<usize>, op: &CheckedOp) -> bool {
    extent.contains(&op.address) && op.bytes <= extent.end - op.address
}

/// A pointer just past the end of something is still derived from it.
fn reaches(extent: &Range<usize>, base: usize) -> bool {
    (extent.start..=extent.end).contains(&base)
}

fn extent_of(object: &Object, base: usize, thread: &Thread) -> Range<usize> {
    match object.bytes {
        Object::DYNAMIC_SHARED => base..thread.shared_end as usize,
        bytes => base..base.saturating_add(bytes as usize),
    }
}

fn place(address: usize, extent: &Range<usize>, what: &str) -> String {
    let offset = address.wrapping_sub(extent.start) as isize;
    format!("is at offset {offset} of {what} ({} bytes)", extent.len())
}

#[cold]
fn outside(op: &CheckedOp, extent: &Range<usize>, what: &str) -> Result<(), Trouble> {
    Err(Trouble { kind: "out of bounds", detail: place(op.address, extent, what) })
}

fn shared_variable(name: *const c_char) -> String {
    match text(name) {
        name if name.is_empty() => "dynamic shared memory".into(),
        name => format!("shared variable `{name}`"),
    }
}

impl Bounds {
    pub fn new(heap: Option<Arc<dyn Heap>>) -> Self {
        Self { heap, ..Self::default() }
    }

    pub fn declare(&mut self, thread: &Thread, base: usize, object: Option<&Object>) {
        let Some(object) = object else { return };
        let extent = extent_of(object, base, thread);
        if !self.shared_variables.iter().any(|(known, _)| *known == extent) {
            self.shared_variables.push((extent, object.name));
        }
    }

    /// Ends a sentence about an access in shared memory.
    pub fn place_in_shared(&self, thread: &Thread, address: usize) -> String {
        match self.shared_variables.iter().find(|(extent, _)| extent.contains(&address)) {
            Some((extent, name)) => place(address, extent, &shared_variable(*name)),
            None => place(
                address,
                &(thread.shared as usize..thread.shared_end as usize),
                "shared memory",
            ),
        }
    }

    pub fn allocation_at(&mut self, thread: &Thread, base: usize) -> Option<Range<usize>> {
        if let Some(known) = self.allocations.iter().find(|extent| extent.contains(&base)) {
            return Some(known.clone());
        }
        let is_local = (thread.shared..thread.shared_end).contains(&(base as *mut u8))
            || (thread.private..thread.private_end).contains(&(base as *mut u8));
        let heap = self.heap.as_ref().filter(|_| !is_local && !self.plain_bases.contains(&base))?;
        let extent = heap.live(base)?;
        self.misses += 1;
        self.allocations[self.misses % REMEMBERED] = extent.clone();
        Some(extent)
    }

    pub fn is_code(&mut self, address: usize) -> bool {
        self.mappings.allow(address..address.saturating_add(1), Right::Execute)
    }

    pub fn judge(
        &mut self,
        thread: &Thread,
        op: &CheckedOp,
        site: &Site,
        object: Option<&Object>,
    ) -> Result<(), Trouble> {
        let shared = thread.shared as usize..thread.shared_end as usize;
        let stack = thread.private as usize..thread.private_end as usize;
        let writes = site.action & Site::WRITE != 0;
        if let Some(object) = object {
            let extent = extent_of(object, op.base, thread);
            let name = || match reaches(&shared, op.base) {
                true => shared_variable(object.name),
                false => format!("variable `{}`", text(object.name)),
            };
            if !holds(&extent, op) {
                return outside(op, &extent, &name());
            } else if writes && object.writable == 0 {
                let detail = place(op.address, &extent, &name());
                return Err(Trouble { kind: "write to a constant", detail });
            }
        } else if reaches(&shared, op.base) {
            self.judge_shared(op, &shared)?;
        } else if !stack.contains(&op.base) {
            self.judge_heap(op, writes)?;
        } else if !holds(&stack, op) {
            return outside(op, &stack, "the thread's stack");
        }
        if op.address & (site.alignment as usize).saturating_sub(1) != 0 {
            let detail =
                format!("is at {:#x}, and needs a multiple of {}", op.address, site.alignment);
            return Err(Trouble { kind: "misaligned address", detail });
        }
        Ok(())
    }

    fn judge_shared(&self, op: &CheckedOp, shared: &Range<usize>) -> Result<(), Trouble> {
        let owners = self.shared_variables.iter().filter(|(extent, _)| reaches(extent, op.base));
        if owners.clone().any(|(extent, _)| holds(extent, op)) {
            return Ok(());
        }
        match owners.max_by_key(|(extent, _)| extent.start) {
            Some((extent, name)) => outside(op, extent, &shared_variable(*name)),
            None if holds(shared, op) => Ok(()),
            None => outside(op, shared, "shared memory"),
        }
    }

    fn judge_heap(&mut self, op: &CheckedOp, writes: bool) -> Result<(), Trouble> {
        if self.allocations.iter().any(|it| reaches(it, op.base) && holds(it, op)) {
            return Ok(());
        }
        if !self.plain_bases.contains(&op.base)
            && let Some(heap) = &self.heap
        {
            self.misses += 1;
            let (slot, sides) = (self.misses % REMEMBERED, [op.base, op.base.wrapping_sub(1)]);
            let mut owner = None;
            for extent in sides.into_iter().filter_map(|side| heap.live(side)) {
                if holds(&extent, op) {
                    self.allocations[slot] = extent;
                    return Ok(());
                }
                owner.get_or_insert(extent);
            }
            let name = |extent: &Range<usize>| format!("the allocation at {:#x}", extent.start);
            if let Some(extent) = owner {
                return outside(op, &extent, &name(&extent));
            } else if let Some(extent) = sides.into_iter().find_map(|side| heap.freed(side)) {
                let detail = place(op.address, &extent, &name(&extent)) + ", which was freed";
                return Err(Trouble { kind: "use of freed memory", detail });
            }
            self.plain_bases[slot] = op.base;
        }
        let right = if writes { Right::Write } else { Right::Read };
        if self.mappings.allow(op.address..op.address.saturating_add(op.bytes), right) {
            return Ok(());
        }
        let what = match op.address {
            ..NULL_BYTES => "comes from a null pointer",
            _ if writes => "is outside every allocation and all writable memory",
            _ => "is outside every allocation and all readable memory",
        };
        Err(Trouble {
            kind: "invalid address",
            detail: format!("is at {:#x}, which {what}", op.address),
        })
    }
}
