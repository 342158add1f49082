//! The latest accesses of each piece of shared memory, which is enough to find races and reads of
//! what nobody wrote.

use std::collections::TryReserveError;

use offload_kernel_abi::{CheckedOp, Site, Thread};

use super::order::{Order, Time, in_one_warp};

/// A record covers a word until some access takes less than whole words, and then a byte.
const WORD_SHIFT: u32 = 2;

/// So many bytes in a row may be the padding of a struct that is copied.
const MAX_PADDING: usize = 15;

pub enum Problem<'a> {
    Unwritten,
    /// With the earlier access.
    Race {
        thread: usize,
        site: &'a Site,
    },
}

#[derive(Clone, Copy)]
struct Access {
    time: Time,
    /// Dangles once the access is older than the group.
    site: *const Site,
    thread: u32,
    action: u32,
}

impl Default for Access {
    fn default() -> Self {
        Self { time: 0, site: std::ptr::null(), thread: 0, action: 0 }
    }
}

impl Access {
    fn is_over(&self, order: &Order, later: &Self) -> bool {
        self.time < order.last_barrier
            || order.is_over(self.thread as usize, self.time, later.thread as usize)
    }

    fn races_with(&self, order: &Order, later: &Self) -> bool {
        let is_marked = |access: &Self| access.action & (Site::ATOMIC | Site::VOLATILE) != 0;
        let either = self.action | later.action;
        let is_meant = either & Site::ATOMIC != 0 && is_marked(self) && is_marked(later);
        either & Site::WRITE != 0 && !is_meant && !self.is_over(order, later)
    }
}

#[derive(Clone, Copy, Default)]
struct Record {
    written: Time,
    /// The last write that was not atomic.
    write: Access,
    /// An earlier one of the same value, which only a different value races with.
    twin: Access,
    /// The last atomic write.
    atomic: Access,
    /// Reads and atomic accesses, of which many can be under way at once. Two from different
    /// threads, and different warps if possible, are enough: a third thread races with one of them.
    others: [Access; 2],
}

impl Record {
    fn remember(&mut self, order: &Order, access: Access) {
        if access.action & Site::WRITE != 0 {
            self.written = access.time;
            if access.action & Site::ATOMIC != 0 {
                self.atomic = access;
            } else if !self.write.is_over(order, &access) {
                self.twin = self.write;
            }
        }
        let [first, second] = &mut self.others;
        if access.action & (Site::WRITE | Site::ATOMIC) == Site::WRITE {
            self.write = access;
        } else if first.is_over(order, &access) {
            *first = access;
        } else if second.is_over(order, &access)
            || in_one_warp(first.thread as usize, second.thread as usize)
        {
            *second = access;
        }
    }
}

#[derive(Default)]
pub struct Shadow {
    /// Has room for a record for each byte.
    records: Vec<Record>,
    shift: u32,
    bytes: usize,
}

impl Shadow {
    /// Old records may stay: their times make them count for nothing.
    pub fn resize(&mut self, bytes: usize) -> Result<(), TryReserveError> {
        let words = bytes.div_ceil(1 << WORD_SHIFT);
        self.records.try_reserve_exact(bytes.saturating_sub(self.records.len()))?;
        self.records.resize(words.max(self.records.len()), Record::default());
        (self.shift, self.bytes) = (WORD_SHIFT, bytes);
        Ok(())
    }

    #[cold]
    fn split_words(&mut self) {
        self.records.resize(self.bytes.max(self.records.len()), Record::default());
        for byte in (0..self.bytes).rev() {
            self.records[byte] = self.records[byte >> WORD_SHIFT];
        }
        self.shift = 0;
    }

    /// Records an operation of the thread with this index.
    ///
    /// # Safety
    ///
    /// The operation lies within the thread's shared memory, and the sites of this group's
    /// operations are valid.
    pub unsafe fn access<'a>(
        &mut self,
        order: &Order,
        index: usize,
        thread: &Thread,
        op: &CheckedOp,
    ) -> Result<(), Problem<'a>> {
        let offset = op.address - thread.shared as usize;
        if (offset | op.bytes) & ((1 << self.shift) - 1) != 0 {
            self.split_words();
        }
        // SAFETY: the caller vouches for the site.
        let action = unsafe { (*op.site).action };
        let access = Access { time: order.now, site: op.site, thread: index as u32, action };
        let changes_nothing = || {
            // SAFETY: the caller vouches for the range, and a copy's source was the operation before.
            let at =
                |address| unsafe { std::slice::from_raw_parts(address as *const u8, op.bytes) };
            match action {
                _ if action == Site::WRITE | Site::COPY => at(op.value as usize) == at(op.address),
                _ => {
                    action & Site::HAS_VALUE != 0
                        && op.value.to_le_bytes().starts_with(at(op.address))
                }
            }
        };

        let end = (offset + op.bytes).min(self.bytes);
        let records = &mut self.records[offset >> self.shift..end >> self.shift];
        let (mut gap, mut longest_gap) = (0, 0);
        for record in records.iter_mut() {
            let twin = (action & Site::WRITE != 0).then_some(&record.twin);
            let earlier = [&record.write, &record.atomic].into_iter().chain(twin);
            if let Some(rival) =
                earlier.chain(&record.others).find(|it| it.races_with(order, &access))
            {
                // Threads that all store the same value, as in `found = true`, do no harm.
                let is_repeat =
                    [record.write, record.twin].iter().any(|it| it.races_with(order, &access));
                if !(is_repeat && changes_nothing()) {
                    // SAFETY: an access that is not over is of this group.
                    let site = unsafe { &*rival.site };
                    return Err(Problem::Race { thread: rival.thread as usize, site });
                }
            }
            gap = if record.written < order.group_start { gap + (1 << self.shift) } else { 0 };
            longest_gap = longest_gap.max(gap);
            record.remember(order, access);
        }
        let tolerated = if action & Site::COPY != 0 { MAX_PADDING.min(op.bytes - 1) } else { 0 };
        if action & Site::READ != 0 && longest_gap > tolerated {
            Err(Problem::Unwritten)
        } else {
            Ok(())
        }
    }
}
