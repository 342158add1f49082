//! `target update`.

use super::items::{Clause, Item, Items, Role};
use super::strided::Section;
use crate::abi::{Clauses, MapType};
use crate::device::{Device, Direction};
use crate::report::{self, Result, error, info};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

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
        let expression = clause.name.expression();
        // SAFETY: and for the dimensions.
        let section =
            unsafe { Section::read(clause.begin as _, clause.size, expression.as_deref()) };
        let Some(section) = section else {
            return Err(error!("the dimensions of {} cannot be read", clause.name));
        };
        static HAS_WARNED: AtomicBool = AtomicBool::new(false);
        if section.is_ambiguous && !HAS_WARNED.swap(true, Relaxed) {
            report::print(format_args!(
                "warning: a strided update of {} at {:#x} can be read in two ways, so the wrong \
                 elements may move; compile with -g to settle it",
                clause.name, clause.base
            ));
        }
        let first = match clause.kind.parent().filter(|&parent| parent < index) {
            Some(parent) => first_of_member(&all, parent, index, section.element)?,
            None => {
                let block = self.table.settled_block(clause.base, 0);
                let room = block.map_or(usize::MAX, |it| it.host.end.saturating_sub(clause.base));
                clause.base.wrapping_add(section.offset(expression.as_deref(), room))
            }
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
