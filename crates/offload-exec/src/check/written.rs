//! Which bytes of a piece of memory have been written: one bit for each.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const BITS: usize = u64::BITS as usize;

/// Ranges are offsets in the memory, and lie within it.
#[derive(Default)]
pub struct Written(Box<[AtomicU64]>);

/// The lowest `count` bits, of which there is at least one.
fn low(count: usize) -> u64 {
    u64::MAX >> (BITS - count)
}

impl Written {
    /// Nothing is written yet. The system backs only the parts that come to be used.
    pub fn new(bytes: usize) -> Self {
        let zeros = Box::into_raw(vec![0u64; bytes.div_ceil(BITS)].into_boxed_slice());
        // SAFETY: on 64-bit machines an atomic number has the layout of a plain one.
        Self(unsafe { Box::from_raw(zeros as *mut [AtomicU64]) })
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|word| *word.get_mut() = 0);
    }

    /// The words that hold a range's bits, each with those.
    #[inline]
    fn words(
        &self,
        Range { mut start, end }: Range<usize>,
    ) -> impl Iterator<Item = (&AtomicU64, u64)> {
        std::iter::from_fn(move || {
            let (index, first) = (start / BITS, start % BITS);
            let count = (start < end).then(|| (BITS - first).min(end - start))?;
            start += count;
            Some((&self.0[index], low(count) << first))
        })
    }

    #[inline]
    pub fn has_all(&self, range: Range<usize>) -> bool {
        let (first, count) = (range.start % BITS, range.len());
        if (1..=BITS - first).contains(&count) {
            return !self.0[range.start / BITS].load(Relaxed) >> first & low(count) == 0;
        }
        self.words(range).all(|(word, bits)| word.load(Relaxed) & bits == bits)
    }

    /// Where the written bytes at the start of a range end.
    pub fn end_of_written(&self, range: Range<usize>) -> usize {
        let mut words = (range.start / BITS..).zip(self.words(range.clone()));
        let gap = words.find_map(|(index, (word, bits))| {
            let missing = !word.load(Relaxed) & bits;
            (missing != 0).then(|| index * BITS + missing.trailing_zeros() as usize)
        });
        gap.unwrap_or(range.end)
    }

    #[inline]
    pub fn mark(&self, range: Range<usize>) {
        for (word, bits) in self.words(range) {
            match word.load(Relaxed) {
                old if old & bits == bits => {}
                _ if bits == u64::MAX => word.store(bits, Relaxed),
                _ => _ = word.fetch_or(bits, Relaxed),
            }
        }
    }

    /// A bit for each byte that is not written, of 1 to 64.
    pub fn missing(&self, range: Range<usize>) -> u64 {
        let (index, first) = (range.start / BITS, range.start % BITS);
        let word =
            |index| self.0.get(index).map_or(0, |it: &AtomicU64| u128::from(it.load(Relaxed)));
        !((word(index + 1) << BITS | word(index)) >> first) as u64 & low(range.len())
    }

    /// The reverse of [`Self::missing`].
    pub fn set_missing(&self, range: Range<usize>, missing: u64) {
        let missing = u128::from(missing) << (range.start % BITS);
        for ((word, bits), part) in
            self.words(range).zip([missing as u64, (missing >> BITS) as u64])
        {
            let _ = word.fetch_update(Relaxed, Relaxed, |old| Some(old & !bits | bits & !part));
        }
    }

    /// Does here what a copy of `source`'s bytes in `from` does in memory at `to`.
    pub fn copy(&self, to: usize, source: &Self, from: Range<usize>) {
        if source.has_all(from.clone()) {
            return self.mark(to..to + from.len());
        }
        for offset in (0..from.len()).step_by(BITS) {
            let at = |start: usize| start + offset..start + from.len().min(offset + BITS);
            self.set_missing(at(to), source.missing(at(from.start)));
        }
    }

    /// Whether so many bytes in a row are not written.
    pub fn has_gap(&self, range: Range<usize>, bytes: usize) -> bool {
        let mut gap = 0;
        range.into_iter().any(|byte| {
            gap = if self.missing(byte..byte + 1) == 0 { 0 } else { gap + 1 };
            gap >= bytes
        })
    }
}
