//! Streams, and the threads that run their work.
//!
//! Each busy stream has a thread, so streams overlap as they do on a GPU. Work sits until its delay
//! has passed or somebody waits for it, which is what exposes a wait that is missing.

use crate::api::Capture;
use crate::call::IN_CALLBACK;
use crate::kernel::Job;
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::{self, Guard, Id, World};
use offload_exec::Workspace;
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// How long an idle stream keeps its thread.
const LINGER: Duration = Duration::from_millis(10);

/// The moment when a stream has finished its first `count` operations.
#[derive(Clone, Copy)]
pub struct Point {
    stream: Id,
    count: u64,
}

impl Point {
    /// The moment when all but that many of them have finished.
    pub fn before(self, operations: u64) -> Self {
        Self { count: self.count.saturating_sub(operations), ..self }
    }
}

pub struct Stream {
    pub device: usize,
    /// Whether it is ordered with the null stream.
    pub is_blocking: bool,
    pub is_destroyed: bool,
    /// Present while its work goes into a graph, which here is nowhere.
    pub capture: Option<Capture>,
    /// The front one stays here while it runs.
    pending: VecDeque<Operation>,
    finished: u64,
    /// Somebody is waiting for this many to finish.
    wanted: u64,
    has_thread: bool,
    changed: Arc<Condvar>,
}

struct Operation {
    due: Instant,
    /// The modules, and the starts of the regions, that must outlive it.
    uses: Vec<usize>,
    action: Option<Action>,
    is_callback: bool,
    /// Those of the events right behind it.
    times: Vec<Arc<OnceLock<u64>>>,
}

pub enum Action {
    Copy {
        to: usize,
        from: usize,
        size: usize,
    },
    Write {
        to: usize,
        bytes: Vec<u8>,
    },
    /// Stores `value` in `columns` neighbouring places of each of `rows` rows.
    Set {
        to: usize,
        value: Vec<u8>,
        columns: usize,
        rows: usize,
        pitch: usize,
    },
    /// Copies `size` bytes for each pair of a destination and a source, which may be in `_staged`.
    Rows {
        rows: Vec<[usize; 2]>,
        size: usize,
        _staged: Vec<u8>,
    },
    Launch(Job),
    Nothing,
    Wait(Point),
    /// Gets the context's status. It is dropped after a fault unless it is to run `always`.
    Callback {
        function: Box<dyn FnOnce(Status) + Send>,
        always: bool,
    },
}

impl Stream {
    pub fn new(device: usize, is_blocking: bool) -> Self {
        Self {
            device,
            is_blocking,
            is_destroyed: false,
            capture: None,
            pending: VecDeque::new(),
            finished: 0,
            wanted: 0,
            has_thread: false,
            changed: Arc::default(),
        }
    }

    pub fn uses(&self, object: usize) -> bool {
        self.pending.iter().any(|operation| operation.uses.contains(&object))
    }

    /// Whether a callback is pending or running.
    pub fn has_callback(&self) -> bool {
        self.pending.iter().any(|operation| operation.is_callback)
    }

    pub fn is_busy(&self) -> bool {
        !self.pending.is_empty()
    }
}

impl World {
    fn stream_mut(&mut self, id: Id) -> &mut Stream {
        self.streams.get_mut(&id).expect("a stream stays until it is destroyed and has no thread")
    }

    /// The end of what has been submitted to a stream.
    pub fn end_of(&self, id: Id) -> Point {
        let stream = &self.streams[&id];
        Point { stream: id, count: stream.finished + stream.pending.len() as u64 }
    }

    /// When that end will have been reached.
    pub fn time_of_end(&mut self, id: Id) -> Arc<OnceLock<u64>> {
        let now = self.clock();
        let Some(last) = self.stream_mut(id).pending.back_mut() else {
            return Arc::new(now.into());
        };
        let time = Arc::default();
        last.times.push(Arc::clone(&time));
        time
    }

    pub fn has_reached(&self, point: Point) -> bool {
        self.streams.get(&point.stream).is_none_or(|stream| stream.finished >= point.count)
    }

    /// Adds an operation, and gives the point just after it.
    pub fn submit(&mut self, id: Id, uses: Vec<usize>, action: Action) -> Result<Point> {
        if self.stream_mut(id).capture.is_some() {
            return Ok(self.end_of(id));
        } else if !self.stream_mut(id).has_thread {
            sim_kit::spawn(move || run(id)).map_err(|_| OUT_OF_MEMORY)?;
            self.stream_mut(id).has_thread = true;
        }
        let waits = self.implicit_waits(id).into_iter().map(|point| (vec![], Action::Wait(point)));
        let (stream, due) = (self.stream_mut(id), Instant::now() + OPTIONS.delay);
        if !stream.is_busy() {
            stream.changed.notify_all();
        }
        for (uses, action) in waits.chain([(uses, action)]) {
            stream.pending.push_back(Operation {
                due,
                uses,
                is_callback: matches!(action, Action::Callback { .. }),
                action: Some(action),
                times: Vec::new(),
            });
        }
        Ok(self.end_of(id))
    }

    /// The null stream and each blocking stream wait for one another.
    fn implicit_waits(&self, id: Id) -> Vec<Point> {
        let stream = &self.streams[&id];
        if !stream.is_blocking {
            return Vec::new();
        }
        let null = self.devices[stream.device].null_stream;
        let others = self.streams.iter().filter(|&(&other_id, other)| {
            (id == null) != (other_id == null) && other.is_blocking && other.device == stream.device
        });
        others.map(|(&other, _)| self.end_of(other)).collect()
    }

    /// Its work still runs.
    pub fn destroy_stream(&mut self, id: Id) {
        let stream = self.stream_mut(id);
        stream.is_destroyed = true;
        stream.changed.notify_all();
        if !stream.has_thread {
            self.streams.remove(&id);
        }
    }

    /// Stops the device for good. Work that has not started never will.
    pub fn fault_device(&mut self, device: usize, status: Status) {
        self.devices[device].fault.get_or_insert(status);
        self.cancel_work(device);
    }

    pub fn cancel_work(&mut self, device: usize) {
        for stream in self.streams.values_mut().filter(|stream| stream.device == device) {
            for operation in &mut stream.pending {
                operation.uses.clear();
                operation
                    .action
                    .take_if(|action| !matches!(action, Action::Callback { always: true, .. }));
            }
        }
    }

    /// The devices whose memory an action of this device can touch.
    fn reach(&self, device: usize, action: &Action) -> Vec<usize> {
        match action {
            Action::Nothing | Action::Wait(_) | Action::Callback { .. } => Vec::new(),
            Action::Rows { rows, .. } => self.owners(&rows[0]),
            Action::Launch(_) => [&[device], &self.devices[device].peers[..]].concat(),
            &Action::Copy { to, from, .. } => self.owners(&[to, from]),
            &Action::Write { to, .. } | &Action::Set { to, .. } => self.owners(&[to]),
        }
    }

    fn owners(&self, addresses: &[usize]) -> Vec<usize> {
        let holds = |device: &usize| {
            addresses.iter().any(|address| self.devices[*device].arena.range.contains(address))
        };
        (0..self.devices.len()).filter(holds).collect()
    }

    /// Ends the operation at the front of a stream.
    pub fn finish(&mut self, id: Id, opened: &[usize], outcome: Result) {
        opened.iter().for_each(|&device| self.devices[device].arena.close());
        let (now, stream) = (self.clock(), self.stream_mut(id));
        for time in stream.pending.pop_front().into_iter().flat_map(|it| it.times) {
            time.get_or_init(|| now);
        }
        stream.finished += 1;
        stream.changed.notify_all();
        let device = stream.device;
        if let Err(status) = outcome {
            self.fault_device(device, status);
        }
    }
}

/// Hurries a stream along, and sleeps until it has reached the point.
pub fn wait_for(mut world: Guard, point: Point) -> Guard {
    while !world.has_reached(point) {
        let stream = world.stream_mut(point.stream);
        let changed = Arc::clone(&stream.changed);
        if stream.wanted < point.count {
            stream.wanted = point.count;
            changed.notify_all();
        }
        world = changed.wait(world).unwrap_or_else(PoisonError::into_inner);
    }
    world
}

/// The body of a stream's thread.
pub fn run(id: Id) {
    let mut workspace = Workspace::new();
    while let Some(mut world) = next_due(id) {
        let stream = world.stream_mut(id);
        let (device, action) = (stream.device, stream.pending[0].action.take());
        let Some(action) = action else {
            world.finish(id, &[], Ok(()));
            continue;
        };
        let opened = world.reach(device, &action);
        opened.iter().for_each(|&device| world.devices[device].arena.open());
        let status = world.devices[device].fault.unwrap_or(0);
        drop(world);
        // SAFETY: the entry point checked the ranges, and the arenas that hold them are open.
        let outcome = unsafe { perform(action, status, &mut workspace) };
        world::lock().finish(id, &opened, outcome);
    }
}

/// Sleeps until the stream's first operation should run. `None` ends the thread.
fn next_due(id: Id) -> Option<Guard> {
    let (mut world, idle_until) = (world::lock(), Instant::now() + LINGER);
    loop {
        let stream = world.stream_mut(id);
        let now = Instant::now();
        let until = match stream.pending.front() {
            Some(next) if next.due <= now || stream.wanted > stream.finished => return Some(world),
            Some(next) => next.due,
            None if idle_until > now && !stream.is_destroyed => idle_until,
            None => {
                stream.has_thread = false;
                if stream.is_destroyed {
                    world.streams.remove(&id);
                }
                return None;
            }
        };
        let changed = Arc::clone(&stream.changed);
        world = changed.wait_timeout(world, until - now).unwrap_or_else(PoisonError::into_inner).0;
    }
}

/// # Safety
///
/// The memory that the action names must be accessible.
unsafe fn perform(action: Action, status: Status, workspace: &mut Workspace) -> Result {
    // SAFETY: by the caller's guarantee.
    let copy = |to: usize, from: *const u8, size| unsafe { (to as *mut u8).copy_from(from, size) };
    match action {
        Action::Copy { to, from, size } => copy(to, from as *const u8, size),
        Action::Rows { rows, size, _staged } => {
            rows.into_iter().for_each(|[to, from]| copy(to, from as *const u8, size));
        }
        Action::Nothing => {}
        Action::Write { to, bytes } => copy(to, bytes.as_ptr(), bytes.len()),
        Action::Set { to, value, columns, rows, pitch } => {
            let row_bytes = columns * value.len();
            let chunk = value.repeat(columns.min(4096));
            for row in (0..rows).map(|row| to + row * pitch) {
                for offset in (0..row_bytes).step_by(chunk.len()) {
                    copy(row + offset, chunk.as_ptr(), chunk.len().min(row_bytes - offset));
                }
            }
        }
        // SAFETY: by the caller's guarantee; a kernel that strays beyond it is caught.
        Action::Launch(job) => return unsafe { job.run(workspace) },
        Action::Wait(point) => drop(wait_for(world::lock(), point)),
        Action::Callback { function, .. } => {
            // The driver has one thread for all callbacks.
            static TURN: Mutex<()> = Mutex::new(());
            let _turn = TURN.lock();
            IN_CALLBACK.set(true);
            function(status);
            IN_CALLBACK.set(false);
        }
    }
    Ok(())
}
