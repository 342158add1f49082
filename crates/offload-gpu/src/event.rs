//! A point in a queue, which may be made before the driver knows of the work in front of it.

use crate::Stream;
use crate::clock::Stamp;
use crate::state::StreamState;
use crate::threads::NAP;
use offload_hal::{Result, error};
use offload_sync::{Mutex, Rank, Spin};
use std::any::Any;
use std::sync::{Arc, OnceLock};
use std::task::Waker;

pub(crate) struct Event<S: Stream> {
    state: Arc<StreamState<S>>,
    pub(crate) position: u64,
    stage: Stage<S>,
    /// Present if it is timed.
    stamp: Option<Box<Stamp<S>>>,
    /// What is given out as the driver's own event, if the driver has none.
    stand_in: OnceLock<S::Marker>,
}

enum Stage<S: Stream> {
    /// The work before it was all in the driver when it was made.
    Marked(Mark<S>),
    /// `mark` is set once that is so. The wakers are those that came earlier.
    Deferred { mark: OnceLock<Mark<S>>, wakers: Mutex<Vec<Waker>> },
}

struct Mark<S: Stream> {
    /// `None` only if the position has finished.
    marker: Option<S::Marker>,
    /// A failure in the work before it that the driver does not know of.
    failure: Result,
}

impl<S: Stream> Event<S> {
    #[inline]
    fn new(
        state: &Arc<StreamState<S>>,
        position: u64,
        stage: Stage<S>,
        stamp: Option<Box<Stamp<S>>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            state: Arc::clone(state),
            position,
            stage,
            stamp,
            stand_in: OnceLock::new(),
        })
    }

    /// An event behind deferred commands.
    pub(crate) fn deferred(
        state: &Arc<StreamState<S>>,
        position: u64,
        stamp: Option<Box<Stamp<S>>>,
    ) -> Arc<Self> {
        let stage =
            Stage::Deferred { mark: OnceLock::new(), wakers: Mutex::new(Rank::Event, Vec::new()) };
        Self::new(state, position, stage, stamp)
    }

    /// An event behind commands that are all in the driver. It takes the stamp, unless the driver has
    /// no room for it.
    #[inline]
    pub(crate) fn marked(
        state: &Arc<StreamState<S>>,
        position: u64,
        stamp: &mut Option<Box<Stamp<S>>>,
    ) -> Option<Result<Arc<Self>>> {
        Some(make_marker(state, position, stamp.is_some())?.map(|marker| {
            let mark = Mark { marker, failure: state.failure(false) };
            Self::new(state, position, Stage::Marked(mark), stamp.take())
        }))
    }

    /// An event at a position that needs no marker, because the stream has just been waited for.
    pub(crate) fn reached(state: &Arc<StreamState<S>>) -> Arc<Self> {
        Self::new(
            state,
            0,
            Stage::Marked(Mark { marker: None, failure: state.failure(false) }),
            None,
        )
    }

    fn await_mark(&self) -> &Mark<S> {
        match &self.stage {
            Stage::Marked(mark) => mark,
            Stage::Deferred { mark, .. } => {
                let mut spin = Spin::eager();
                while mark.get().is_none() && spin.pause() {}
                // A model's threads can only take turns where loom knows of the wait.
                #[cfg(loom)]
                Spin::until(|| mark.get().is_some());
                mark.wait()
            }
        }
    }

    /// Waits until the commands before it are all in the driver.
    pub(crate) fn wait_until_issued(&self) -> Result {
        self.await_mark();
        self.state.stream.health()
    }

    /// When it completed, on the device's clock.
    fn reading(&self) -> Result<(&Stamp<S>, S::Reading)> {
        self.state.stream.health()?;
        let marker = self.known_mark().and_then(|mark| mark.marker.as_ref());
        let (stamp, marker) = (self.stamp.as_ref().zip(marker))
            .ok_or_else(|| error!(BackendFailure, "the driver could not time the event"))?;
        Ok((stamp, self.state.stream.reading(marker)?))
    }

    fn known_mark(&self) -> Option<&Mark<S>> {
        match &self.stage {
            Stage::Marked(mark) => Some(mark),
            Stage::Deferred { mark, .. } => mark.get(),
        }
    }

    /// Gives a deferred event its mark in the stream, now that its turn has come.
    pub(crate) fn mark(self: Arc<Self>, reports: bool) {
        let (state, Stage::Deferred { mark, wakers }) = (&self.state, &self.stage) else { return };
        let marker = loop {
            match make_marker(state, self.position, self.stamp.is_some()) {
                Some(marker) => break marker,
                None => std::thread::sleep(NAP),
            }
        };
        // Waiting here gives the same outcome as the marker that the driver would not make.
        let marker = marker.unwrap_or_else(|_| {
            state.note(state.wait(self.position, None));
            None
        });
        mark.get_or_init(|| Mark { marker, failure: state.failure(reports) });
        let wakers = std::mem::take(&mut *wakers.lock());
        for waker in wakers {
            offload_hal::Event::wake_when_complete(Arc::clone(&self), waker);
        }
    }

    /// The marker that `stream` can follow in the driver, and the failure that it then takes on.
    pub(crate) fn marker_for(&self, stream: &S) -> Option<(&S::Marker, &Result)> {
        let mark = self.known_mark()?;
        let useful =
            stream.can_follow(&self.state.stream) && !self.state.has_finished(self.position);
        Some((mark.marker.as_ref().filter(|_| useful)?, &mark.failure))
    }
}

/// Marks an issued position, unless it is known to have finished or never to run. Gives `None` if
/// the driver has no room.
#[inline]
fn make_marker<S: Stream>(
    state: &StreamState<S>,
    position: u64,
    is_timed: bool,
) -> Option<Result<Option<S::Marker>>> {
    if state.has_finished(position) {
        return Some(Ok(None));
    }
    Some(match state.stream.mark(is_timed)? {
        Ok(marker) => Ok(Some(marker)),
        // A fault is for whoever waits on the event to hear of.
        Err(_) if state.stream.health().is_err() => {
            return state.poll(position, None).map(|_| Ok(None));
        }
        Err(refusal) => Err(refusal),
    })
}

impl<S: Stream> offload_hal::Event for Event<S> {
    fn poll(&self) -> Option<Result> {
        let mark = self.known_mark()?;
        let outcome = self.state.poll(self.position, mark.marker.as_ref())?;
        Some(mark.failure.clone().and(outcome))
    }

    fn wait(&self) -> Result {
        let mark = self.await_mark();
        mark.failure.clone().and(self.state.wait(self.position, mark.marker.as_ref()))
    }

    fn wake_when_complete(self: Arc<Self>, waker: Waker) {
        if let Stage::Deferred { mark, wakers } = &self.stage {
            let mut wakers = wakers.lock();
            if mark.get().is_none() {
                return wakers.push(waker);
            }
        }
        if self.poll().is_some() {
            return waker.wake();
        }
        let (workers, order) =
            (Arc::clone(&self.state.workers), (Arc::as_ptr(&self.state).addr(), self.position));
        workers.watch(order, self, waker);
    }

    fn time(&self) -> Result<u64> {
        let (stamp, reading) = self.reading()?;
        stamp.time(&self.state.stream, &reading)
    }

    fn nanoseconds_since(&self, earlier: &dyn offload_hal::Event) -> Result<i64> {
        let earlier = (earlier as &dyn Any).downcast_ref::<Self>();
        let earlier = earlier.filter(|it| self.state.stream.can_follow(&it.state.stream));
        let earlier =
            earlier.ok_or_else(|| error!(InvalidDevice, "the events are of two devices"))?;
        self.state.stream.between(&earlier.reading()?.1, &self.reading()?.1)
    }

    fn native(&self) -> Result<usize> {
        let (stream, mark) = (&self.state.stream, self.await_mark());
        stream.health()?;
        let marker = mark.marker.as_ref();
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
        let mark = match &mut self.stage {
            Stage::Marked(mark) => Some(mark),
            Stage::Deferred { mark, .. } => mark.get_mut(),
        };
        let marker = mark.and_then(|mark| mark.marker.take());
        for marker in [marker, self.stand_in.take()].into_iter().flatten() {
            self.state.stream.recycle(marker);
        }
    }
}
