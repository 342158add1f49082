//! `target update`.
//!
//! Clang 22 leaves steps and subscripts out of some sections. Where that shows, and the elements
//! cannot be worked out, the update fails and says how else to write it.

use super::items::{Clause, Item, Items, Role};
use super::notation::Notation;
use super::strided::Section;
use crate::abi::{Clauses, MapType};
use crate::device::{Device, Direction};
use crate::report::{self, Error, Result, error, info};
use crate::runtime;
use std::ops::Range;
use std::sync::Once;

/// How many runs of a strided section are looked up at a time.
const BATCH: usize = 256;

impl Device {
    /// # Safety
    ///
    /// The arrays must have `count` entries, as clang makes them.
    #[inline]
    pub unsafe fn update(&self, clauses: &Clauses, count: usize) -> Result {
        let mut items = Items::new(false);
        // SAFETY: the caller vouches for the arrays and what they point to.
        unsafe {
            items.gather(self, clauses, count)?;
            for clause in (0..count).map(|index| clauses.get(index)) {
                if !clause.kind.has(MapType::STRIDED) && clause.name.may_have_step() {
                    self.check_contiguous(clause)?;
                }
            }
            self.update_items(&mut items.list)?;
            (0..count)
                .filter(|&index| (*clauses.types.add(index)).has(MapType::STRIDED))
                .try_for_each(|index| self.update_strided(clauses, count, index))
        }
    }

    /// # Safety
    ///
    /// The items must be valid on the host.
    #[inline]
    unsafe fn update_items(&self, items: &mut [Item]) -> Result {
        drop(self.table.look_up(items));
        for item in items.iter().filter(|item| matches!(item.role, Role::Map | Role::Probe)) {
            if !item.fits() {
                item.allow_absence()?;
                info!(Missing, self, "{item} is not updated, since it is not mapped");
                continue;
            }
            for (flag, direction) in
                [(MapType::FROM, Direction::FromDevice), (MapType::TO, Direction::ToDevice)]
            {
                if item.kind.has(flag) {
                    // SAFETY: the caller vouches for the item.
                    unsafe { item.copy(direction) }?;
                }
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`Self::update`].
    #[inline(never)]
    unsafe fn update_strided(&self, clauses: &Clauses, count: usize, index: usize) -> Result {
        // SAFETY: the caller vouches for the arrays.
        let all: Vec<_> = (0..count).map(|index| unsafe { clauses.get(index) }).collect();
        let clause = all[index];
        let notation = Notation::of(clause.name).filter(|it| !it.split().1.is_empty());
        let rank = notation.as_ref().map(|it| it.split().1.len());
        // SAFETY: and for the dimensions.
        let Some(section) = (unsafe { Section::read(clause.begin as _, clause.size, rank) }) else {
            return Err(error!("the dimensions of {} cannot be read", clause.name));
        };
        // Under unified memory, only what `close` has copied needs an update.
        if runtime::memory_is_unified() && !self.table.has_copies() {
            return Ok(());
        }
        if section.is_ambiguous {
            return Err(unnamed_guess(clause, "how many dimensions it has"));
        }
        let first = match clause.kind.parent().filter(|&parent| parent < index) {
            Some(parent) => first_of_member(&all, parent, index, section.element)?,
            None => self.first_of_array(clause, &section, notation.as_ref())?,
        };
        let kind = clause.kind.only(MapType::TO | MapType::FROM | MapType::PRESENT);
        let mut items = Items::new(false);
        // SAFETY: each run is part of the section, for which the caller vouches.
        unsafe {
            section.for_each_run(first, |begin, size| {
                items.add(index as u32, Clause { base: begin, begin, size, kind, ..clause })?;
                if items.list.len() >= BATCH {
                    self.update_items(&mut items.list)?;
                    items.list.clear();
                }
                Ok(())
            })?;
            self.update_items(&mut items.list)
        }
    }

    /// Clang passes a section as contiguous if its only steps are no constants.
    #[cold]
    fn check_contiguous(&self, clause: Clause) -> Result {
        let Some(notation) = Notation::of(clause.name) else { return Ok(()) };
        match notation.subscripts.iter().position(|it| it.may_skip()) {
            Some(at)
                if clause.size > 0
                    && self.table.settled_block(clause.begin, clause.size).is_some() =>
            {
                Err(error!(
                    "the compiler has dropped the step of {}; make the step a literal, or {}",
                    clause.name,
                    notation.as_loop(at)
                ))
            }
            _ => Ok(()),
        }
    }

    /// The address of the first element of a strided section that is no member.
    fn first_of_array(
        &self,
        clause: Clause,
        section: &Section,
        notation: Option<&Notation>,
    ) -> Result<usize> {
        let blocks = self.table.blocks_of_object(clause.base);
        let from_base = |address: usize| address.saturating_sub(clause.base);
        let mapped = blocks.first().zip(blocks.last());
        let mapped = mapped
            .map_or(0..0, |(first, last)| from_base(first.host.start)..from_base(last.host.end));
        let Some(notation) = notation else {
            let offset = section.offset(None, mapped.clone());
            let offset =
                offset.ok_or_else(|| unnamed_guess(clause, "the step of an outer dimension"))?;
            warn_of_guess(clause, section, &mapped);
            return Ok(clause.base.wrapping_add(offset));
        };
        // Of `b[i][0:n:2]` clang passes `b[i]` as the base if that is a pointer, but `b` if it is
        // a row of an array. Only a pointer's target is mapped under such a name with its own base.
        let (leading, dimensions) = notation.split();
        let is_pointers_target = |mapping: Notation| {
            let (its_leading, its_dimensions) = mapping.split();
            let lower_bound = its_dimensions.first().and_then(|it| it.lower_bound()).unwrap_or(0);
            its_leading.len() == leading.len()
                && mapped.start == lower_bound.saturating_mul(section.element)
        };
        let is_base_right = leading.iter().all(|it| it.lower_bound() == Some(0))
            || matches!(&blocks[..], [block] if block.base == clause.base
                && Notation::of(block.name()).is_some_and(is_pointers_target));
        if !is_base_right {
            return Err(error!(
                "the compiler drops the subscripts before the section in {}; {}",
                clause.name,
                notation.without_leading_subscripts()
            ));
        }
        let offset = section.offset(Some(dimensions), mapped).ok_or_else(|| {
            error!(
                "the compiler does not pass the outer step of {}; make the step a literal, or {}",
                clause.name,
                notation.as_loop(leading.len() + section.unknown_step(dimensions).unwrap_or(0))
            )
        })?;
        Ok(clause.base.wrapping_add(offset))
    }
}

/// A section with no outer step is the usual case, and must keep working. One with a step looks the same.
fn warn_of_guess(clause: Clause, section: &Section, mapped: &Range<usize>) {
    static WARNING: Once = Once::new();
    if !WARNING.is_completed() && section.has_several_places(mapped) {
        WARNING.call_once(|| {
            report::print(format_args!(
                "warning: the section at {:#x} is taken to have no step in its outer dimensions, since \
                 the compiler does not pass one; if it has, the wrong elements move: compile with -g",
                clause.base
            ))
        });
    }
}

fn unnamed_guess(clause: Clause, what: &str) -> Error {
    error!(
        "the strided section at {:#x} can be read in several ways, since the compiler does not pass \
         {what}; compile with -g, or update one row at a time, as in 'a[lower + n_ * step:1][0:length]'",
        clause.base
    )
}

/// The address of the first element of a strided section of a struct's member.
///
/// Clang passes the struct as the base, and leaves out the member's offset. But the parent entry
/// spans from the lowest member's first element to the end of the highest one's.
fn first_of_member(all: &[Clause], parent: usize, index: usize, element: usize) -> Result<usize> {
    let is_sibling = |&(at, it): &(usize, &Clause)| at != index && it.kind.parent() == Some(parent);
    let mut siblings = all.iter().enumerate().filter(is_sibling).map(|(_, sibling)| sibling);
    let (begin, end) = (all[parent].begin, all[parent].begin.wrapping_add(all[parent].size));
    if !siblings.clone().any(|it| it.kind.has(MapType::STRIDED)) {
        if siblings.clone().all(|it| it.begin != begin) {
            return Ok(begin);
        }
        if siblings.all(|it| it.begin.wrapping_add(it.size) < end) {
            return Ok(end - element);
        }
    }
    Err(error!(
        "the compiler does not say where {} starts; expected a strided member in a directive \
         without other members of its struct",
        all[index].name
    ))
}
