//! A point in a queue, which may be made before the driver knows of the work in front of it.

use crate::Stream;
use crate::clock::Stamp;
use crate::line::Line;
use crate::threads::NAP;
use offload_hal::{Result, error};
use offload_sync::{Mutex, Rank, Spin};
use std::any::Any;
use std::sync::atomic::{self, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::Waker;

pub(crate) struct Event<S: Stream> {
    line: Arc<Line<S>>,
    position: u64,
    stage: Stage<S>,
    /// Present if it is timed.
    stamp: Option<Box<Stamp<S>>>,
    /// What is given out as the driver's own event, if the driver has none.
    stand_in: OnceLock<S::Marker>,
}

enum Stage<S: Stream> {
    /// The work before it was all in the driver when it was made.
    Placed(Place<S>),
    /// `place` is set once that is so. The wakers are those that came earlier.
    Held { place: OnceLock<Place<S>>, wakers: Mutex<Vec<Waker>> },
}

struct Place<S: Stream> {
    /// `None` only if the position has finished.
    marker: Option<S::Marker>,
    /// A failure in the work before it that the driver does not know of.
    failure: Result,
}

impl<S: Stream> Event<S> {
    #[inline]
    fn new(
        line: &Arc<Line<S>>,
        position: u64,
        stage: Stage<S>,
        stamp: Option<Box<Stamp<S>>>,
    ) -> Arc<Self> {
        Arc::new(Self { line: Arc::clone(line), position, stage, stamp, stand_in: OnceLock::new() })
    }

    /// An event behind held commands.
    pub(crate) fn held(
        line: &Arc<Line<S>>,
        position: u64,
        stamp: Option<Box<Stamp<S>>>,
    ) -> Arc<Self> {
        let stage =
            Stage::Held { place: OnceLock::new(), wakers: Mutex::new(Rank::Event, Vec::new()) };
        Self::new(line, position, stage, stamp)
    }

    /// An event behind commands that are all in the driver. It takes the stamp, unless the driver has
    /// no room for it.
    #[inline]
    pub(crate) fn placed(
        line: &Arc<Line<S>>,
        position: u64,
        stamp: &mut Option<Box<Stamp<S>>>,
    ) -> Option<Result<Arc<Self>>> {
        Some(mark(line, position, stamp.is_some())?.map(|marker| {
            let place = Place { marker, failure: line.failure(false) };
            Self::new(line, position, Stage::Placed(place), stamp.take())
        }))
    }

    /// Makes an event that nobody else holds into what [`Self::placed`] would give. If
    /// this returns false, it is good for nothing but dropping.
    ///
    /// # Safety
    ///
    /// The event must be of this line.
    #[inline]
    pub(crate) unsafe fn move_to(
        event: &mut Arc<dyn offload_hal::Event>,
        line: &Arc<Line<S>>,
        position: u64,
    ) -> bool {
        if Arc::strong_count(event) > 1 {
            return false;
        }
        atomic::fence(Ordering::Acquire);
        debug_assert!((&**event as &dyn Any).is::<Self>() && Arc::weak_count(event) == 0);
        // SAFETY: a line's events are all of this type. Nothing makes a weak reference to one, so
        // this is `Arc::get_mut` without its locked instruction.
        let event = unsafe { &mut *Arc::as_ptr(event).cast::<Self>().cast_mut() };
        let Stage::Placed(Place { marker: Some(marker), failure }) = &mut event.stage else {
            return false;
        };
        (event.position, *failure) = (position, line.failure(false));
        // A marker that is left where it was has been reached too.
        event.stamp.is_none()
            && event.stand_in.get().is_none()
            && (line.has_finished(position) || line.stream.mark_again(marker))
    }

    /// An event at a position that needs no marker, because the stream has just been waited for.
    pub(crate) fn reached(line: &Arc<Line<S>>) -> Arc<Self> {
        Self::new(
            line,
            0,
            Stage::Placed(Place { marker: None, failure: line.failure(false) }),
            None,
        )
    }

    fn await_place(&self) -> &Place<S> {
        match &self.stage {
            Stage::Placed(place) => place,
            Stage::Held { place, .. } => {
                let mut spin = Spin::eager();
                while place.get().is_none() && spin.pause() {}
                place.wait()
            }
        }
    }

    /// Waits until the commands before it are all in the driver.
    pub(crate) fn wait_until_placed(&self) -> Result {
        self.await_place();
        self.line.stream.health()
    }

    /// When it completed, on the device's clock.
    fn reading(&self) -> Result<(&Stamp<S>, S::Reading)> {
        self.line.stream.health()?;
        let marker = self.known_place().and_then(|place| place.marker.as_ref());
        let (stamp, marker) = (self.stamp.as_ref().zip(marker))
            .ok_or_else(|| error!(BackendFailure, "the driver could not time the event"))?;
        Ok((stamp, self.line.stream.reading(marker)?))
    }

    fn known_place(&self) -> Option<&Place<S>> {
        match &self.stage {
            Stage::Placed(place) => Some(place),
            Stage::Held { place, .. } => place.get(),
        }
    }

    /// Gives a held event its place in the stream, now that its turn has come.
    pub(crate) fn place(self: Arc<Self>, reports: bool) {
        let (line, Stage::Held { place, wakers }) = (&self.line, &self.stage) else { return };
        let marker = loop {
            match mark(line, self.position, self.stamp.is_some()) {
                Some(marker) => break marker,
                None => std::thread::sleep(NAP),
            }
        };
        // Waiting here gives the same outcome as the marker that the driver would not make.
        let marker = marker.unwrap_or_else(|_| {
            line.note(line.wait(self.position, None));
            None
        });
        place.get_or_init(|| Place { marker, failure: line.failure(reports) });
        let wakers = std::mem::take(&mut *wakers.lock());
        for waker in wakers {
            offload_hal::Event::wake_when_complete(Arc::clone(&self), waker);
        }
    }

    /// The marker that `stream` can follow in the driver, and the failure that it then takes on.
    pub(crate) fn marker_for(&self, stream: &S) -> Option<(&S::Marker, &Result)> {
        let place = self.known_place()?;
        let useful = stream.can_follow(&self.line.stream) && !self.line.has_finished(self.position);
        Some((place.marker.as_ref().filter(|_| useful)?, &place.failure))
    }
}

/// Marks an issued position, unless it is known to have finished or never to run. Gives `None` if
/// the driver has no room.
#[inline]
fn mark<S: Stream>(
    line: &Line<S>,
    position: u64,
    is_timed: bool,
) -> Option<Result<Option<S::Marker>>> {
    if line.has_finished(position) {
        return Some(Ok(None));
    }
    Some(match line.stream.mark(is_timed)? {
        Ok(marker) => Ok(Some(marker)),
        // A fault is for whoever waits on the event to hear of.
        Err(_) if line.stream.health().is_err() => {
            return line.poll(position, None).map(|_| Ok(None));
        }
        Err(refusal) => Err(refusal),
    })
}

impl<S: Stream> offload_hal::Event for Event<S> {
    fn poll(&self) -> Option<Result> {
        let place = self.known_place()?;
        let outcome = self.line.poll(self.position, place.marker.as_ref())?;
        Some(place.failure.clone().and(outcome))
    }

    fn wait(&self) -> Result {
        let place = self.await_place();
        place.failure.clone().and(self.line.wait(self.position, place.marker.as_ref()))
    }

    fn wake_when_complete(self: Arc<Self>, waker: Waker) {
        if let Stage::Held { place, wakers } = &self.stage {
            let mut wakers = wakers.lock();
            if place.get().is_none() {
                return wakers.push(waker);
            }
        }
        if self.poll().is_some() {
            return waker.wake();
        }
        let (workers, order) =
            (Arc::clone(&self.line.workers), (Arc::as_ptr(&self.line).addr(), self.position));
        workers.watch(order, self, waker);
    }

    fn time(&self) -> Result<u64> {
        let (stamp, reading) = self.reading()?;
        stamp.time(&self.line.stream, &reading)
    }

    fn nanoseconds_since(&self, earlier: &dyn offload_hal::Event) -> Result<i64> {
        let earlier = (earlier as &dyn Any).downcast_ref::<Self>();
        let earlier = earlier.filter(|it| self.line.stream.can_follow(&it.line.stream));
        let earlier =
            earlier.ok_or_else(|| error!(InvalidDevice, "the events are of two devices"))?;
        self.line.stream.between(&earlier.reading()?.1, &self.reading()?.1)
    }

    fn native(&self) -> Result<usize> {
        let (stream, place) = (&self.line.stream, self.await_place());
        stream.health()?;
        let marker = place.marker.as_ref();
        if let Some(native) = marker.and_then(|marker| stream.native_marker(marker)) {
            return Ok(native);
        }
        if self.stand_in.get().is_none()
            && let Err(surplus) = self.stand_in.set(stream.stand_in(marker)?)
        {
            stream.recycle(surplus);
        }
        let native = stream.native_marker(self.stand_in.wait());
        native.ok_or_else(|| error!(BackendFailure, "the driver made no event"))
    }
}

impl<S: Stream> Drop for Event<S> {
    fn drop(&mut self) {
        let place = match &mut self.stage {
            Stage::Placed(place) => Some(place),
            Stage::Held { place, .. } => place.get_mut(),
        };
        let marker = place.and_then(|place| place.marker.take());
        for marker in [marker, self.stand_in.take()].into_iter().flatten() {
            self.line.stream.recycle(marker);
        }
    }
}
