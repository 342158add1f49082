//! A point in a queue, which may be made before the driver knows of the work in front of it.

use crate::Stream;
use crate::line::Line;
use offload_hal::Result;
use offload_sync::{Mutex, Rank, Spin};
use std::sync::{Arc, OnceLock};
use std::task::Waker;

pub(crate) struct Event<S: Stream> {
    line: Arc<Line<S>>,
    position: u64,
    stage: Stage<S>,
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
    /// An event behind held commands.
    pub(crate) fn held(line: &Arc<Line<S>>, position: u64) -> Arc<Self> {
        let stage =
            Stage::Held { place: OnceLock::new(), wakers: Mutex::new(Rank::Event, Vec::new()) };
        Arc::new(Self { line: Arc::clone(line), position, stage })
    }

    /// An event behind commands that are all in the driver.
    pub(crate) fn placed(line: &Arc<Line<S>>, position: u64) -> Result<Arc<Self>> {
        let place = Place { marker: mark(line, position)?, failure: line.failure(false) };
        Ok(Arc::new(Self { line: Arc::clone(line), position, stage: Stage::Placed(place) }))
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
        // Waiting here gives the same outcome as the marker that the driver would not make.
        let marker = mark(line, self.position).unwrap_or_else(|_| {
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

/// Marks an issued position, unless it is known to have finished or never to run.
fn mark<S: Stream>(line: &Line<S>, position: u64) -> Result<Option<S::Marker>> {
    if line.has_finished(position) {
        return Ok(None);
    }
    match line.stream.mark() {
        Ok(marker) => Ok(Some(marker)),
        // A fault is for whoever waits on the event to hear of.
        Err(_) if line.stream.health().is_err() && line.poll(position, None).is_some() => Ok(None),
        Err(refusal) => Err(refusal),
    }
}

impl<S: Stream> offload_hal::Event for Event<S> {
    fn poll(&self) -> Option<Result> {
        let place = self.known_place()?;
        let outcome = self.line.poll(self.position, place.marker.as_ref())?;
        Some(place.failure.clone().and(outcome))
    }

    fn wait(&self) -> Result {
        let place = match &self.stage {
            Stage::Placed(place) => place,
            Stage::Held { place, .. } => {
                let mut spin = Spin::eager();
                while place.get().is_none() && spin.pause() {}
                place.wait()
            }
        };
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
}

impl<S: Stream> Drop for Event<S> {
    fn drop(&mut self) {
        let place = match &mut self.stage {
            Stage::Placed(place) => Some(place),
            Stage::Held { place, .. } => place.get_mut(),
        };
        if let Some(marker) = place.and_then(|place| place.marker.take()) {
            self.line.stream.recycle(marker);
        }
    }
}
