//! Putting a device's times on the host's clock.
//!
//! The two clocks drift apart, and a driver may give the time between two readings as a `float`,
//! which after an hour is good to a quarter of a millisecond. So a time is worked out from a nearby
//! *anchor*: a reading of the device's clock whose time on the host's is known.

use offload_hal::{Result, clock, error};
use offload_sync::{Mutex, Rank};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// How long an anchor serves, in nanoseconds.
const LIFETIME: u64 = 1_000_000_000;
/// How long a thread that is adding work waits for a reading, which may be stuck behind a kernel.
const PATIENCE: Duration = Duration::from_millis(1);
/// How many readings are taken for an anchor. The one that took the least time is kept.
const READINGS: usize = 3;

/// A device's own clock.
pub trait Clock {
    /// A moment on it.
    type Reading: Send + Sync;

    /// A moment during this call, or `None` if getting one takes longer than `patience`.
    fn read(&self, patience: Duration) -> Result<Option<Self::Reading>>;

    /// The nanoseconds from one moment to another, which may be the earlier.
    fn between(&self, start: &Self::Reading, end: &Self::Reading) -> Result<i64>;
}

struct Anchor<C: Clock> {
    reading: C::Reading,
    time: u64,
}

/// The latest anchor of one device, and when it is due to be replaced.
pub struct Anchors<C: Clock>(Mutex<(Option<Arc<Anchor<C>>>, u64)>);

/// What a timed event keeps from when it was made.
pub(crate) struct Stamp<C: Clock> {
    anchors: Arc<Anchors<C>>,
    anchor: Option<Arc<Anchor<C>>>,
    made: u64,
    time: OnceLock<u64>,
}

impl<C: Clock> Default for Anchors<C> {
    fn default() -> Self {
        Self(Mutex::new(Rank::Leaf, (None, 0)))
    }
}

impl<C: Clock> Anchors<C> {
    pub(crate) fn stamp(self: &Arc<Self>, device: &C) -> Result<Box<Stamp<C>>> {
        let (anchor, anchors) = (self.latest(device, PATIENCE)?, Arc::clone(self));
        Ok(Box::new(Stamp { anchors, anchor, made: clock::now(), time: OnceLock::new() }))
    }

    fn latest(&self, device: &C, patience: Duration) -> Result<Option<Arc<Anchor<C>>>> {
        let (previous, due) = self.0.lock().clone();
        if clock::now() < due && (previous.is_some() || patience == PATIENCE) {
            return Ok(previous);
        }
        let latest = Anchor::take(device, previous.as_deref(), patience)?.map(Arc::new);
        let latest = latest.or(previous);
        let renewed = (latest.clone(), clock::now() + LIFETIME);
        // Dropping a reading may take locks.
        let replaced = std::mem::replace(&mut *self.0.lock(), renewed);
        drop(replaced);
        Ok(latest)
    }
}

impl<C: Clock> Anchor<C> {
    fn take(device: &C, previous: Option<&Self>, patience: Duration) -> Result<Option<Self>> {
        let mut samples = Vec::new();
        for _ in 0..READINGS {
            let before = clock::now();
            let Some(reading) = device.read(patience)? else { break };
            samples.push((reading, before, clock::now()));
        }
        let best = samples.into_iter().min_by_key(|(_, before, after)| after - before);
        let Some((reading, before, after)) = best else { return Ok(None) };
        // Moving no further from the previous anchor than the evidence demands keeps times in order.
        let time = match previous {
            Some(it) => it.time.saturating_add_signed(device.between(&it.reading, &reading)?),
            None => before.midpoint(after),
        };
        Ok(Some(Self { reading, time: time.clamp(before, after) }))
    }
}

impl<C: Clock> Stamp<C> {
    /// The host's time of the event, given the device's. Asking again gives the same.
    pub(crate) fn time(&self, device: &C, reading: &C::Reading) -> Result<u64> {
        if let Some(&time) = self.time.get() {
            return Ok(time);
        }
        let from = |anchor: Option<&Anchor<C>>| {
            anchor.map(|it| Ok((it.time, device.between(&it.reading, reading)?))).transpose()
        };
        let mut nearest = from(self.anchor.as_deref())?;
        if nearest.is_none_or(|(_, distance)| distance.unsigned_abs() > 2 * LIFETIME) {
            let patience = if nearest.is_some() { PATIENCE } else { Duration::MAX };
            let later = from(self.anchors.latest(device, patience)?.as_deref())?;
            nearest = nearest.into_iter().chain(later).min_by_key(|it| it.1.unsigned_abs());
        }
        let (time, distance) =
            nearest.ok_or_else(|| error!(BackendFailure, "the device's clock cannot be read"))?;
        let time = time.saturating_add_signed(distance).clamp(self.made, clock::now());
        Ok(*self.time.get_or_init(|| time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    const HOUR: u64 = 3600 * LIFETIME;

    /// Has its own zero, and gives differences as CUDA does.
    struct Coarse(Cell<u64>);

    impl Clock for Coarse {
        type Reading = u64;

        fn read(&self, _: Duration) -> Result<Option<u64>> {
            Ok(Some(clock::now() + self.0.get()))
        }

        fn between(&self, start: &u64, end: &u64) -> Result<i64> {
            Ok(end.wrapping_sub(*start) as i64 as f32 as i64)
        }
    }

    #[test]
    fn an_event_that_completes_hours_after_it_was_made_is_timed_from_a_new_anchor() {
        let (device, anchors) = (Coarse(Cell::new(HOUR)), Arc::new(Anchors::default()));
        let stamps = [(); 2].map(|()| anchors.stamp(&device).unwrap());
        std::thread::sleep(Duration::from_millis(10));
        device.0.set(10 * HOUR);
        anchors.0.lock().1 = 0;
        let first = clock::now() - 5_000_000 + device.0.get();
        let times = [0, 1].map(|at| stamps[at].time(&device, &(first + 1000 * at as u64)).unwrap());
        assert!((times[1] - times[0]).abs_diff(1000) < 100, "{times:?}");
        assert_eq!(stamps[0].time(&device, &0), Ok(times[0]));
    }
}
