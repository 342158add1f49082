//! Whether an access stays within what its pointer was derived from.
//!
//! It goes by the base pointer and not by the address, so an overrun that lands in a neighbour is
//! caught all the same.

use std::ffi::c_char;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use offload_kernel_abi::{Object, SHARED_MARGIN, Thread};

use super::findings::Kind;
use super::launch::LaunchChecker;
use super::mappings::{Mappings, Right};
use super::memory::{Block, Storage};
use super::{counted, text};

/// An address this low comes from a null pointer.
const NULL_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// Also memory that nobody writes.
    Private,
    Shared,
    Global,
}

#[derive(Clone)]
pub enum Owner {
    Block(Arc<Block>),
    /// An allocation that only the runtime knows.
    Runtime,
    /// With its name.
    Variable(*const c_char),
    /// Memory that is described by these words.
    Area(&'static str),
    /// Memory that nothing is known of, but that it is mapped.
    Mapping {
        is_hosts: bool,
    },
}

/// What some pointers may access.
#[derive(Clone)]
pub struct Region {
    /// Those pointers, and their [`Object`] or zero.
    bases: RangeInclusive<usize>,
    object: usize,
    pub extent: Range<usize>,
    pub space: Space,
    pub owner: Owner,
}

/// What is wrong with an access.
pub struct Trouble {
    pub kind: Kind,
    /// Whether making it harms nothing but the kernel's results.
    pub is_harmless: bool,
}

/// An access of one or more lanes.
#[derive(Clone, Copy)]
pub struct Access {
    pub base: usize,
    pub object: usize,
    pub address: usize,
    pub bytes: usize,
    pub writes: bool,
}

impl Access {
    #[inline]
    fn is_within(&self, extent: &Range<usize>) -> bool {
        extent.contains(&self.address) && self.bytes <= extent.end - self.address
    }

    fn object<'a>(&self) -> Option<&'a Object> {
        // SAFETY: it is null or a constant of the image, which is loaded while its kernel runs.
        unsafe { (self.object as *const Object).as_ref() }
    }
}

impl Region {
    /// A pointer just past the end of something is still derived from it.
    fn new(extent: Range<usize>, space: Space, owner: Owner) -> Self {
        Self { bases: extent.start..=extent.end, object: 0, extent, space, owner }
    }

    pub fn nothing() -> Self {
        Self::new(0..0, Space::Private, Owner::Runtime)
    }

    /// Whether it is this access's region, and all is well.
    #[inline]
    pub fn serves(&self, access: &Access) -> bool {
        self.bases.contains(&access.base)
            && self.object == access.object
            && access.is_within(&self.extent)
            && !self.block().is_some_and(|block| block.is_freed())
    }

    #[inline]
    pub fn block(&self) -> Option<&Arc<Block>> {
        match &self.owner {
            Owner::Block(block) => Some(block),
            _ => None,
        }
    }

    /// Ends a sentence about an access.
    pub fn place(&self, address: usize) -> String {
        let what = match (&self.owner, self.space) {
            (Owner::Block(block), _) => return place_in_block(address, block),
            (Owner::Mapping { .. }, _) => return format!("is at {address:#x}"),
            (Owner::Runtime, _) => format!("the allocation at {:#x}", self.extent.start),
            (Owner::Area(words), _) => (*words).into(),
            (Owner::Variable(name), space) => match text(*name) {
                name if space != Space::Shared => format!("variable `{name}`"),
                name if name.is_empty() => "dynamic shared memory".into(),
                name => format!("shared variable `{name}`"),
            },
        };
        place(address, &self.extent, &what)
    }

    /// The same for one that has this trouble.
    pub fn explain(&self, kind: Kind, access: &Access) -> String {
        self.place(access.address)
            + match kind {
                Kind::HostMemory => ", which is not device, managed or pinned memory",
                Kind::InvalidAddress if access.address < NULL_BYTES => {
                    ", which comes from a null pointer"
                }
                Kind::InvalidAddress if access.writes => {
                    ", which is outside every allocation and all writable memory"
                }
                Kind::InvalidAddress => {
                    ", which is outside every allocation and all readable memory"
                }
                _ => "",
            }
    }
}

fn place(address: usize, extent: &Range<usize>, what: &str) -> String {
    let offset = address.wrapping_sub(extent.start) as isize;
    format!("is at offset {offset} of {what} ({})", counted(extent.len(), "byte"))
}

pub fn place_in_block(address: usize, block: &Block) -> String {
    let what = match &block.storage {
        Storage::Kernel(line) => format!("the block from the `malloc` at {line}"),
        _ => format!("the allocation at {:#x}", block.extent.start),
    };
    place(address, &block.extent, &what) + if block.is_freed() { ", which was freed" } else { "" }
}

/// Finds the regions of one launch's accesses.
#[derive(Default)]
pub struct Bounds {
    shared_variables: Vec<Region>,
    written_bases: Vec<usize>,
    mappings: Mappings,
}

fn shared_memory(thread: &Thread) -> Range<usize> {
    thread.shared as usize..thread.shared_end as usize
}

/// The block that has all of an access.
fn live_block(launch: &LaunchChecker, access: &Access) -> Option<Arc<Block>> {
    let block = launch.checker.memory.find(access.address);
    block.filter(|block| access.is_within(&block.extent) && !block.is_freed())
}

fn variable(object: &Object, base: usize, thread: &Thread) -> Region {
    let extent = match object.bytes {
        Object::DYNAMIC_SHARED => base..thread.shared_end as usize,
        bytes => base..base.saturating_add(bytes as usize),
    };
    let is_private = base == 0 || (thread.private..thread.private_end).contains(&(base as *mut u8));
    let space = match (thread.shared..=thread.shared_end).contains(&(base as *mut u8)) {
        true => Space::Shared,
        false if is_private || object.writable == 0 => Space::Private,
        false => Space::Global,
    };
    Region::new(extent, space, Owner::Variable(object.name))
}

impl Bounds {
    /// Learns of a shared variable, for pointers that the compiler cannot trace, or of an argument that
    /// the kernel writes through.
    pub fn declare(&mut self, thread: &Thread, access: &Access) {
        if access.writes && !self.written_bases.contains(&access.base) {
            self.written_bases.push(access.base);
        } else if let Some(object) = access.object()
            && !self.shared_variables.iter().any(|it| it.extent.start == access.base)
        {
            self.shared_variables.push(variable(object, access.base, thread));
        }
    }

    /// Whether a read that the compiler takes for quiet is so in this region.
    pub fn is_quiet(&self, launch: &LaunchChecker, region: &Region) -> bool {
        let is_elsewhere = |&base: &usize| {
            let is_known = || {
                launch.heap.as_ref().is_some_and(|heap| heap.live(base).is_some())
                    || launch.checker.is_in_image(base)
            };
            // A pointer that is in no allocation may lead into any.
            base == 0
                || !region.extent.contains(&base)
                    && (launch
                        .checker
                        .memory
                        .find(base)
                        .is_some_and(|it| it.extent.contains(&base))
                        || is_known())
        };
        match &region.owner {
            Owner::Block(block) if matches!(block.storage, Storage::Kernel(_)) => false,
            Owner::Block(_) | Owner::Runtime => self.written_bases.iter().all(is_elsewhere),
            _ => region.space == Space::Shared,
        }
    }

    pub fn is_code(&mut self, address: usize) -> bool {
        self.mappings.allow(address..address.saturating_add(1), Right::Execute)
    }

    /// The region of an access's base, and its trouble if it has any.
    pub fn judge(
        &mut self,
        launch: &LaunchChecker,
        thread: &Thread,
        access: &Access,
    ) -> (Region, Option<Trouble>) {
        let region = self.region(launch, thread, access);
        region.block().into_iter().for_each(|block| launch.checker.guard.open(block));
        let is_within = access.is_within(&region.extent);
        let kind = match &region.owner {
            Owner::Block(block) if block.is_freed() => Kind::Freed,
            Owner::Mapping { .. } if !is_within => Kind::InvalidAddress,
            Owner::Mapping { is_hosts: true } if launch.is_in_program => Kind::HostMemory,
            _ if !is_within => Kind::OutOfBounds,
            _ if access.writes && access.object().is_some_and(|it| it.writable == 0) => {
                Kind::Constant
            }
            _ => return (region, None),
        };
        let room = match (&region.owner, region.space) {
            (Owner::Block(block), _) => block.extent.start..block.extent.end + block.slack,
            (_, Space::Shared) => {
                let shared = shared_memory(thread);
                shared.start - SHARED_MARGIN..shared.end + SHARED_MARGIN
            }
            (_, Space::Global) => region.extent.clone(),
            (_, Space::Private) => 0..0,
        };
        let neighbour =
            live_block(launch, access).filter(|_| kind == Kind::OutOfBounds && access.writes);
        if let Some(block) = &neighbour {
            launch.checker.guard.open(block);
            // The write is about to happen, and nothing notes which bytes it covers.
            block.trust();
        }
        let is_harmless = access.is_within(&room)
            || neighbour.is_some()
            || !access.writes
                && region.space == Space::Global
                && kind != Kind::InvalidAddress
                && self.may_read(launch, access);
        (region, Some(Trouble { kind, is_harmless }))
    }

    /// Whether a stray read would not fault. One in a guarded block opens that.
    fn may_read(&mut self, launch: &LaunchChecker, access: &Access) -> bool {
        let block = launch.checker.memory.find(access.address);
        block.iter().for_each(|block| launch.checker.guard.open(block));
        self.mappings
            .allow(access.address..access.address.saturating_add(access.bytes), Right::Read)
    }

    fn region(&mut self, launch: &LaunchChecker, thread: &Thread, access: &Access) -> Region {
        let base = access.base;
        if let Some(object) = access.object() {
            return Region {
                bases: base..=base,
                object: access.object,
                ..variable(object, base, thread)
            };
        }
        let arguments =
            thread.arguments as usize..thread.arguments as usize + launch.argument_bytes;
        let areas = [
            (shared_memory(thread), Space::Shared, "shared memory"),
            (
                thread.private as usize..thread.private_end as usize,
                Space::Private,
                "the thread's stack",
            ),
        ];
        let areas =
            areas.map(|(extent, space, words)| Region::new(extent, space, Owner::Area(words)));
        // Where one thing ends and the next starts, the pointer may be of either.
        let best = |candidates: &mut dyn Iterator<Item = Region>| {
            let candidates = candidates.filter(|it| it.bases.contains(&base));
            candidates.max_by_key(|it| (access.is_within(&it.extent), it.extent.start))
        };
        let known = best(&mut self.shared_variables.iter().cloned())
            .or_else(|| best(&mut areas.into_iter()));
        if let Some(region) = known {
            return region;
        } else if arguments.contains(&base) && !access.writes {
            return Region::new(arguments, Space::Private, Owner::Area("the kernel's arguments"));
        }

        let blocks = [base, base.wrapping_sub(1)]
            .into_iter()
            .filter_map(|it| launch.checker.memory.find(it));
        let mut blocks = blocks.map(|block| Region {
            bases: block.extent.start..=block.extent.end + block.slack,
            ..Region::new(block.extent.clone(), Space::Global, Owner::Block(block))
        });
        let others = [base, base.wrapping_sub(1)]
            .into_iter()
            .filter_map(|it| launch.heap.as_ref()?.live(it));
        let mut others = others.map(|extent| Region::new(extent, Space::Global, Owner::Runtime));
        // A pointer between two blocks may as well be of the one that it leads into.
        let is_between = |it: &Region| base > it.extent.end && live_block(launch, access).is_some();
        best(&mut blocks)
            .or_else(|| best(&mut others))
            .filter(|region| !is_between(region) || access.is_within(&region.extent))
            .unwrap_or_else(|| self.unknown(launch, access))
    }

    /// For a pointer that is in nothing that is known. It may lie just outside its allocation, as for an
    /// array that counts from one.
    fn unknown(&mut self, launch: &LaunchChecker, access: &Access) -> Region {
        let bases = access.base..=access.base;
        if let Some(block) = launch.checker.memory.find(access.address) {
            return Region {
                bases,
                ..Region::new(block.extent.clone(), Space::Global, Owner::Block(block))
            };
        } else if let Some(extent) = launch.heap.as_ref().and_then(|heap| heap.live(access.address))
        {
            return Region { bases, ..Region::new(extent, Space::Global, Owner::Runtime) };
        }
        let right = if access.writes { Right::Write } else { Right::Read };
        let found =
            self.mappings.find(access.address..access.address.saturating_add(access.bytes), right);
        let owner = Owner::Mapping { is_hosts: !launch.checker.is_in_image(access.address) };
        Region { bases, ..Region::new(found.unwrap_or_default(), Space::Global, owner) }
    }
}
