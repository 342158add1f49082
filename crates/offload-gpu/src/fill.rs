//! Any fill, in terms of what GPUs do: storing aligned values of 1, 2 or 4 bytes, and copying.
//!
//! A pattern that is one such value takes one step. Any other seeds the start of the range, which
//! is then doubled by copies, so the steps grow with the logarithm of the size.

/// The most values that a pattern is cut into before it is uploaded instead.
const MAX_PIECES: usize = 16;
/// How much is seeded by strided stores, each of which passes over all of it.
const SEED_BYTES: usize = 256 << 10;

/// One operation of a fill. Offsets count from the start of the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FillStep<'a> {
    /// Stores a value `count` times.
    Store {
        /// Where the first goes. That address is a multiple of the value's size.
        offset: usize,
        /// 1, 2 or 4 bytes.
        value: &'a [u8],
        /// From the start of one to the start of the next; a multiple of the value's size.
        stride: usize,
        /// At least one.
        count: usize,
    },
    /// Copies these bytes from the host to the start of the range.
    Upload(&'a [u8]),
    /// Copies the first `size` bytes of the range to `offset`. The two do not overlap.
    Repeat {
        /// Where the copy goes.
        offset: usize,
        /// How much is copied.
        size: usize,
    },
}

/// How to fill one range with one pattern.
#[derive(Clone, Copy, Debug)]
pub struct FillPlan {
    /// How much of the pattern is enough to repeat.
    period: usize,
    /// The size of the values that are stored.
    width: usize,
    size: usize,
}

impl FillPlan {
    /// For a range whose size is a positive multiple of the pattern's.
    pub fn new(address: usize, pattern: &[u8], size: usize) -> Self {
        let repeats = |&period: &usize| {
            pattern.len().is_multiple_of(period)
                && pattern[period..] == pattern[..pattern.len() - period]
        };
        let period = [1, 2, 4].into_iter().find(repeats).unwrap_or(pattern.len());
        Self { period, width: 1 << (address | period | 4).trailing_zeros(), size }
    }

    /// Whether the steps include a [`FillStep::Upload`].
    pub fn uploads(&self) -> bool {
        self.period / self.width > MAX_PIECES
    }

    /// Runs the steps in order, for the pattern that the plan was made for, until one fails.
    pub fn run<E>(
        &self,
        pattern: &[u8],
        mut step: impl FnMut(FillStep<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { period, width, size } = *self;
        let mut filled = period;
        if self.uploads() {
            step(FillStep::Upload(&pattern[..period]))?;
        } else {
            let count = if period == width { size } else { size.min(SEED_BYTES) } / period;
            for (index, value) in pattern[..period].chunks(width).enumerate() {
                step(FillStep::Store { offset: index * width, value, stride: period, count })?;
            }
            filled *= count;
        }
        while filled < size {
            let more = filled.min(size - filled);
            step(FillStep::Repeat { offset: filled, size: more })?;
            filled += more;
        }
        Ok(())
    }
}

/// Fills host memory on this thread.
///
/// # Safety
///
/// `size` bytes at `start` must be writable, and a positive multiple of the pattern.
pub unsafe fn fill_host(start: *mut u8, pattern: &[u8], size: usize) {
    // Short patterns are repeated first, so that each copy is long.
    let chunk = pattern.repeat((size.min(4096) / pattern.len()).max(1));
    for offset in (0..size).step_by(chunk.len()) {
        // SAFETY: the copy ends within the caller's range.
        unsafe { start.add(offset).copy_from(chunk.as_ptr(), chunk.len().min(size - offset)) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Carries out a plan as strictly as a GPU would, and counts its steps.
    fn fill(address: usize, pattern: &[u8], size: usize) -> usize {
        let (mut range, mut steps) = (vec![0xee; size], 0);
        let outcome = FillPlan::new(address, pattern, size).run(pattern, |step| {
            steps += 1;
            match step {
                FillStep::Store { offset, value, stride, count } => {
                    assert!(((address + offset) | stride).is_multiple_of(value.len()));
                    for at in (0..count).map(|index| offset + index * stride) {
                        range[at..at + value.len()].copy_from_slice(value);
                    }
                }
                FillStep::Upload(bytes) => range[..bytes.len()].copy_from_slice(bytes),
                FillStep::Repeat { offset, size } => {
                    assert!(size <= offset);
                    range.copy_within(..size, offset);
                }
            }
            Ok::<(), ()>(())
        });
        assert!(outcome.is_ok() && range == pattern.repeat(size / pattern.len()));
        steps
    }

    #[test]
    fn every_pattern_size_fills_at_every_alignment() {
        for length in 1..=80u8 {
            let pattern: Vec<u8> = (0..length).collect();
            for (address, count) in (0..4).flat_map(|address| [1, 2, 7].map(|n| (address, n))) {
                fill(address, &pattern, pattern.len() * count);
            }
        }
        assert_eq!(fill(1, &[1, 2, 3], 3 << 20), 3 + 4);
    }

    #[test]
    fn a_pattern_that_repeats_one_value_takes_one_step() {
        assert_eq!(fill(3, &[0; 100], 1100), 1);
        assert_eq!(fill(4, &[1, 2, 3, 4, 1, 2, 3, 4], 1 << 20), 1);
    }
}
