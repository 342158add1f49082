//! Turns a construct's arrays into a flat list, calling user-defined mappers on the way.

use super::block::{Block, POINTER_BYTES};
use super::notation::Notation;
use crate::abi::{Clauses, MapType, Mapper};
use crate::device::{Device, Direction};
use crate::report::{Error, Name, Result, error, info};
use crate::runtime;
use smallvec::SmallVec;
use std::fmt;
use std::sync::Arc;

/// One entry of a construct's arrays, or one that a mapper gave.
#[derive(Clone, Copy)]
pub struct Clause {
    pub base: usize,
    pub begin: usize,
    /// Beyond `isize::MAX` if the section's length was negative.
    pub size: usize,
    pub kind: MapType,
    pub name: Name,
    pub mapper: Option<Mapper>,
}

impl Clauses {
    /// # Safety
    ///
    /// The arrays must have an entry at `index`.
    #[inline]
    pub unsafe fn get(&self, index: usize) -> Clause {
        // SAFETY: the caller vouches for each array that is there.
        unsafe {
            Clause {
                base: *self.bases.add(index),
                begin: *self.begins.add(index),
                size: *self.sizes.add(index) as usize,
                kind: *self.types.add(index),
                name: if self.names.is_null() {
                    Name::UNKNOWN
                } else {
                    Name::new(*self.names.add(index))
                },
                mapper: if self.mappers.is_null() { None } else { *self.mappers.add(index) },
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Storage to count, and perhaps to make and copy.
    Map,
    /// Only looked up. It stands for a list item that a mapper has taken apart.
    Probe,
    /// The target of a pointer that is attached after everything else is mapped.
    Attach { pointer: usize, pointer_size: u32 },
    /// The target of a field in a firstprivate lambda.
    Capture { field: usize },
    /// Storage for one launch.
    Private,
    /// A value, which is in `base`.
    Literal,
}

pub struct Item {
    pub role: Role,
    pub base: usize,
    pub begin: usize,
    pub size: usize,
    pub kind: MapType,
    pub name: Name,
    /// The index of the construct's entry that it came from.
    pub clause: u32,
    /// Whether this construct makes, or removes, its block.
    pub(super) changes: bool,
    pub(super) block: Option<Arc<Block>>,
}

impl Item {
    #[inline]
    fn new(role: Role, clause: u32, Clause { base, begin, size, kind, name, .. }: Clause) -> Self {
        Self { role, base, begin, size, kind, name, clause, changes: false, block: None }
    }

    pub(super) fn probe(begin: usize, size: usize) -> Self {
        let (kind, name) = (MapType::NONE, Name::UNKNOWN);
        Self::new(Role::Probe, 0, Clause { base: begin, begin, size, kind, name, mapper: None })
    }

    /// The device's address for the base, if the item is mapped.
    #[inline]
    pub fn device_base(&self) -> Option<usize> {
        self.block.as_ref().map(|block| block.translate(self.base))
    }

    /// The host address whose counterpart `use_device_addr` or `use_device_ptr` asks for.
    ///
    /// That is the base, except for a member that a method also maps in the same directive. There
    /// clang passes `this` as the base, and takes the result for the member's address.
    pub fn address_in_use(&self) -> Result<usize> {
        let is_direct = self.base != self.begin && !self.kind.has(MapType::POINTER_AND_OBJECT);
        let notation = is_direct.then(|| Notation::of(self.name)).flatten();
        let Some(member) = notation.filter(|it| it.array.starts_with("this->")) else {
            return Ok(self.base);
        };
        match &member.subscripts[..] {
            [] => Ok(self.begin),
            // A section of what a pointer member points to has no parent, and the right base.
            _ if self.kind.parent().is_none() => Ok(self.base),
            all if all.iter().all(|it| it.lower_bound() == Some(0)) => Ok(self.begin),
            all => match (all.len(), all[0].lower_bound(), all[0].length()) {
                (1, Some(lower), Some(length @ 1..)) => {
                    Ok(self.begin.wrapping_sub(lower.wrapping_mul(self.size / length)))
                }
                _ => Err(error!(
                    "the compiler does not say where the array of {} starts; put use_device_addr \
                     on a target data construct of its own, inside the one that maps it",
                    self.name
                )),
            },
        }
    }

    /// The device's address for one of the host's, or the same if the item is not mapped.
    pub fn translate(&self, host: usize) -> usize {
        self.block.as_ref().map_or(host, |block| block.translate(host))
    }

    /// Whether it lies in its block as it must. An implicit map makes do with the part that is there.
    #[inline]
    pub(super) fn fits(&self) -> bool {
        self.block.as_ref().is_some_and(|block| {
            block.contains(self.begin, self.size)
                || self.size == 0
                || self.role == Role::Probe
                || self.kind.has(MapType::IMPLICIT)
        })
    }

    /// # Safety
    ///
    /// The item must be valid on the host.
    #[inline]
    pub(super) unsafe fn copy(&self, direction: Direction) -> Result {
        let Some(block) = &self.block else { return Ok(()) };
        // SAFETY: the caller vouches for the host's side.
        unsafe { block.copy(direction, self.begin..self.begin + self.size, self.name) }
            .map_err(|cause| self.failure("cannot be copied", cause))
    }

    #[cold]
    pub fn failure(&self, what: &str, cause: Error) -> Error {
        error!("{self} {what}: {cause}")
    }

    /// Fails if it has the `present` modifier, which under unified memory everything satisfies.
    #[inline]
    pub(super) fn allow_absence(&self) -> Result {
        if !self.kind.has(MapType::PRESENT)
            || (self.block.is_none() && runtime::memory_is_unified())
        {
            return Ok(());
        }
        Err(match &self.block {
            Some(block) => {
                error!("{self} must be present, but only part of it is mapped, as {block}")
            }
            None => error!("{self} must be present, but is not mapped"),
        })
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {:#x} with {} bytes", self.name, self.begin, self.size)
    }
}

/// Most constructs fit without an allocation.
pub struct Items {
    pub list: SmallVec<[Item; 10]>,
    /// Only then are pointers read. At the end of a construct they may be freed, or overwritten.
    is_entering: bool,
}

/// What a mapper pushes its components to.
pub struct Expansion(Vec<Clause>);

impl Expansion {
    pub fn push(&mut self, base: usize, begin: usize, size: i64, kind: MapType, name: Name) {
        self.0.push(Clause { base, begin, size: size as usize, kind, name, mapper: None });
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl Items {
    #[inline]
    pub fn new(is_entering: bool) -> Self {
        Self { list: SmallVec::new(), is_entering }
    }

    /// Adds all but the strided entries of a construct.
    ///
    /// # Safety
    ///
    /// The arrays must have `count` entries, as clang makes them.
    #[inline]
    pub unsafe fn gather(&mut self, device: &Device, clauses: &Clauses, count: usize) -> Result {
        for index in 0..count {
            // SAFETY: the caller vouches for the arrays.
            let mut clause = unsafe { clauses.get(index) };
            info!(Arguments, device, "item {index}: {clause}");
            if runtime::memory_is_unified() {
                // Members can only be `close` together, in the block that spans them.
                // SAFETY: as above.
                let later = (index + 1..count).map(|later| unsafe { clauses.get(later) }.kind);
                for member in later.take_while(|kind| kind.parent() == Some(index)) {
                    clause.kind = clause.kind | member.only(MapType::CLOSE);
                }
            }
            if clause.kind.is_capture() {
                let closure = clause.kind.parent().filter(|&parent| parent < index);
                // SAFETY: as above.
                let is_private = |parent| unsafe { clauses.get(parent) }.kind.has(MapType::PRIVATE);
                let role = match closure.is_some_and(is_private) {
                    true => Role::Capture { field: clause.base },
                    false => {
                        Role::Attach { pointer: clause.base, pointer_size: POINTER_BYTES as u32 }
                    }
                };
                if clause.begin == clause.base {
                    // For `this`, clang passes the field again in place of its value.
                    // SAFETY: the field holds a pointer.
                    (clause.begin, clause.size) = (unsafe { self.target_of(clause) }.base, 0);
                }
                let target = Clause { base: clause.begin, kind: MapType::ALWAYS, ..clause };
                self.list.push(Item::new(role, index as u32, target));
            } else if !clause.kind.has(MapType::STRIDED) {
                // SAFETY: the caller vouches for the entry.
                unsafe { self.add(index as u32, clause) }?;
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// Its mapper, and any pointer at its base, must be valid.
    #[inline]
    pub(super) unsafe fn add(&mut self, index: u32, clause: Clause) -> Result {
        let Clause { begin, size, kind, name, .. } = clause;
        if kind.has(MapType::LITERAL) {
            self.list.push(Item::new(Role::Literal, index, clause));
        } else if size > isize::MAX as usize || begin.checked_add(size).is_none() {
            return Err(error!("{name} has {} bytes; expected a valid length", size as i64));
        } else if kind.has(MapType::PRIVATE) {
            self.list.push(Item::new(Role::Private, index, clause));
        } else if let Some(mapper) = clause.mapper {
            // SAFETY: the caller vouches for the mapper.
            unsafe { self.expand(index, clause, mapper) }?;
        } else if kind.has(MapType::ATTACH | MapType::POINTER_AND_OBJECT) {
            // SAFETY: the caller vouches for the pointer.
            unsafe { self.add_with_pointer(index, clause) };
        } else {
            self.list.push(Item::new(Role::Map, index, clause));
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The base must be the address of a pointer.
    unsafe fn add_with_pointer(&mut self, index: u32, clause: Clause) {
        // SAFETY: the caller vouches for it.
        let (pointer, target) = unsafe { (clause.base, self.target_of(clause)) };
        if clause.kind.has(MapType::ATTACH) {
            let pointer_size = clause.size.clamp(POINTER_BYTES, u32::MAX as usize) as u32;
            let target = Clause { size: 0, kind: clause.kind.only(MapType::ALWAYS), ..target };
            self.list.push(Item::new(Role::Attach { pointer, pointer_size }, index, target));
            return;
        }
        let shared = MapType::IMPLICIT | MapType::CLOSE | MapType::PRESENT | MapType::HOLD;
        let kind = clause.kind.only(shared);
        let holder = Clause { begin: pointer, size: POINTER_BYTES, kind, ..clause };
        self.list.push(Item::new(Role::Map, index, holder));
        self.list.push(Item::new(Role::Map, index, target));
        let role = Role::Attach { pointer, pointer_size: POINTER_BYTES as u32 };
        let kind = MapType::ALWAYS | MapType::POINTER_AND_OBJECT;
        self.list.push(Item::new(role, index, Clause { kind, ..target }));
    }

    /// # Safety
    ///
    /// As for [`Self::add`].
    #[inline(never)]
    unsafe fn expand(&mut self, index: u32, clause: Clause, mapper: Mapper) -> Result {
        let Clause { base, begin, size, kind, name, .. } = clause;
        let mut expansion = Expansion(Vec::new());
        let text = name.text().map_or(std::ptr::null(), |text| text.as_ptr());
        // SAFETY: the caller vouches for the mapper, which hands the expansion back to us.
        unsafe { mapper((&raw mut expansion).cast(), base, begin, size as i64, kind, text) };
        let results = MapType::PARAMETER | MapType::RETURN;
        // Clang's mappers pass on only the direction.
        let inherited =
            kind.only(MapType::ALWAYS | MapType::DELETE | MapType::CLOSE | MapType::HOLD);
        for part in expansion.0 {
            let kind = part.kind.without(results) | inherited;
            // SAFETY: the mapper vouches for its components.
            unsafe { self.add(index, Clause { kind, name: part.name.or(name), ..part }) }?;
        }
        if kind.has(results | MapType::PRESENT) {
            let is_indirect = kind.has(MapType::POINTER_AND_OBJECT);
            // SAFETY: the caller vouches for the pointer.
            let whole = if is_indirect { unsafe { self.target_of(clause) } } else { clause };
            let kind = kind.only(results | MapType::PRESENT);
            self.list.push(Item::new(Role::Probe, index, Clause { kind, ..whole }));
        }
        Ok(())
    }

    /// # Safety
    ///
    /// On entry, the base must be the address of a pointer.
    unsafe fn target_of(&self, clause: Clause) -> Clause {
        // SAFETY: the caller vouches for it. It may be in a packed struct.
        let read = || unsafe { (clause.base as *const usize).read_unaligned() };
        Clause { base: if self.is_entering { read() } else { clause.begin }, ..clause }
    }
}

impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has = |flags| self.kind.has(flags);
        let verb = match (has(MapType::TO), has(MapType::FROM)) {
            _ if has(MapType::LITERAL) => "value",
            _ if has(MapType::ATTACH) => "attach",
            _ if has(MapType::DELETE) => "delete",
            (true, _) if has(MapType::PRIVATE) => "firstprivate",
            _ if has(MapType::PRIVATE) => "private",
            (true, true) => "tofrom",
            (true, false) => "to",
            (false, true) => "from",
            (false, false) => "storage",
        };
        write!(f, "{verb} {}, {} bytes", self.name, self.size as i64)?;
        let modifiers = [
            (MapType::ALWAYS, "always"),
            (MapType::CLOSE, "close"),
            (MapType::PRESENT, "present"),
            (MapType::HOLD, "ompx_hold"),
            (MapType::IMPLICIT, "implicit"),
        ];
        modifiers.iter().filter(|it| has(it.0)).try_for_each(|(_, word)| write!(f, ", {word}"))
    }
}
