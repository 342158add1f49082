//! `OFFLOAD_PROFILE`: calls on a track per thread, their execution on a track per queue, and an arrow
//! from each to the other.

use crate::summary::Summary;
use crate::text::{self, Json, OneLine};
use crate::timeline::{Microseconds, Timeline};
use crate::{DeviceName, Observer};
use offload_sync::{Mutex, Rank};
use offload_sys::*;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fmt::Write;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// When more queues than this have tracks, they are forgotten and get new ones.
const MOST_TRACKS: usize = 1 << 16;

/// A track is a thread to the format. Ours are numbered above any that Linux has.
static NEXT_TRACK: AtomicU32 = AtomicU32::new(1 << 23);

/// Writes a timeline as the run goes, and a summary at its end.
pub struct Profiler {
    device_name: DeviceName,
    /// `None` once it has finished.
    state: Mutex<Option<State>>,
}

struct State {
    process: u32,
    timeline: Timeline,
    summary: Summary,
    devices: HashMap<usize, String>,
    /// By device and queue, or with no queue by device and thread.
    tracks: HashMap<(usize, usize), Track>,
    queues_named: u64,
}

struct Track {
    number: u32,
    /// Where its latest slice ends. A viewer drops slices that overlap.
    end: u64,
}

impl Profiler {
    /// Starts the file at `path`, in which `%p` stands for the process id.
    pub fn open(path: &OsStr, device_name: DeviceName) -> io::Result<Self> {
        let (process, mut timeline) = (std::process::id(), Timeline::open(path)?);
        let program = std::env::current_exe().unwrap_or_default();
        let program = program.file_name().unwrap_or_default().to_string_lossy();
        let name = Json(&program);
        timeline.add(format_args!(
            r#""ph":"M","name":"process_name","pid":{process},"args":{{"name":{name}}}"#
        ));
        let (summary, devices, tracks) = Default::default();
        let state = State { process, timeline, summary, devices, tracks, queues_named: 0 };
        Ok(Self { device_name, state: Mutex::new(Rank::Leaf, Some(state)) })
    }
}

fn thread() -> u32 {
    // SAFETY: it has no preconditions. glibc has `gettid` only since 2.30.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

/// What a command is called on its queue's track, if the operation is one.
///
/// # Safety
///
/// As for [`Observer::observe`].
unsafe fn command_name(record: &olx_tool_record_t) -> Option<Cow<'_, str>> {
    Some(match (record.Operation, record.SourceDevice.is_null(), record.AddressDevice.is_null()) {
        // SAFETY: the caller vouches for the record.
        (OLX_TOOL_OPERATION_LAUNCH, ..) => unsafe { text::string(record.KernelName) },
        (OLX_TOOL_OPERATION_COPY, true, true) => "copy host to host".into(),
        (OLX_TOOL_OPERATION_COPY, true, false) => "copy host to device".into(),
        (OLX_TOOL_OPERATION_COPY, false, true) => "copy device to host".into(),
        (OLX_TOOL_OPERATION_COPY, false, false) => "copy device to device".into(),
        (OLX_TOOL_OPERATION_FILL, ..) => "fill".into(),
        (OLX_TOOL_OPERATION_HOST_FUNCTION, ..) => "host function".into(),
        _ => return None,
    })
}

/// The members of a slice's `args`.
///
/// # Safety
///
/// As for [`Observer::observe`].
unsafe fn details(record: &olx_tool_record_t) -> String {
    let mut args = format!(r#""id":{}"#, record.CorrelationId);
    let mut add =
        |name: &str, value: &dyn std::fmt::Display| _ = write!(args, r#","{name}":{value}"#);
    if record.Size > 0 {
        add("bytes", &record.Size);
    }
    // SAFETY: the caller vouches for the record.
    if let Some(size) = unsafe { record.LaunchSize.as_ref() } {
        for (name, ol_dimensions_t { x, y, z }) in
            [("groups", size.NumGroups), ("threads", size.GroupSize)]
        {
            add(name, &format_args!(r#""{x} x {y} x {z}""#));
        }
    }
    // SAFETY: as above.
    if let Some(location) = unsafe { text::location(record) } {
        add("location", &Json(&location));
    }
    if record.Error != OL_ERRC_SUCCESS {
        add("error", &Json(record.Error.name().unwrap_or_default()));
    }
    args
}

impl State {
    fn slice(&mut self, track: u32, name: &str, [start, end]: [u64; 2], args: &str) {
        let (process, name) = (self.process, Json(name));
        // An arrow needs a slice that has a length.
        let (start, length) = (Microseconds(start), Microseconds(end.saturating_sub(start).max(1)));
        self.timeline.add(format_args!(
            r#""ph":"X","name":{name},"pid":{process},"tid":{track},"ts":{start},"dur":{length},"args":{{{args}}}"#
        ));
    }

    /// One end of an arrow, at the slice that has just been added.
    fn arrow(&mut self, end: &str, track: u32, time: u64, id: u64) {
        let (process, time) = (self.process, Microseconds(time));
        self.timeline.add(format_args!(
            r#"{end},"cat":"offload","name":"submit","id":{id},"pid":{process},"tid":{track},"ts":{time}"#
        ));
    }

    fn track(&mut self, record: &olx_tool_record_t) -> &mut Track {
        let (device, has_queue) = (record.Device as usize, !record.Queue.is_null());
        let key = (device, if has_queue { record.Queue as usize } else { thread() as usize });
        if self.tracks.len() >= MOST_TRACKS {
            self.tracks.clear();
        }
        self.tracks.entry(key).or_insert_with(|| {
            let (process, number) = (self.process, NEXT_TRACK.fetch_add(1, Relaxed));
            let device = self.devices.get(&device).map_or("", String::as_str);
            self.queues_named += u64::from(has_queue);
            let name = match has_queue {
                true => format!("queue {} on {device}", self.queues_named),
                false => format!("no queue, thread {}, on {device}", key.1),
            };
            let name = Json(&name);
            self.timeline.add(format_args!(
                r#""ph":"M","name":"thread_name","pid":{process},"tid":{number},"args":{{"name":{name}}}"#
            ));
            Track { number, end: 0 }
        })
    }

    fn executed(&mut self, record: &olx_tool_record_t, name: &str, args: &str) {
        let (track, length) = (self.track(record), record.EndTime - record.StartTime);
        let start = record.StartTime.max(track.end);
        track.end = record.EndTime.max(start + 1);
        let (number, end) = (track.number, track.end);
        self.slice(number, name, [start, end], args);
        self.arrow(r#""ph":"f","bp":"e""#, number, start, record.CorrelationId);
        match record.Operation {
            OLX_TOOL_OPERATION_LAUNCH => self.summary.kernels.add(name, length, 0),
            OLX_TOOL_OPERATION_HOST_FUNCTION => {}
            _ => self.summary.transfers.add(name, length, record.Size),
        }
    }
}

impl Observer for Profiler {
    fn phases(&self) -> olx_tool_phases_t {
        OLX_TOOL_PHASE_END.0 | OLX_TOOL_PHASE_EXECUTED.0
    }

    unsafe fn observe(&self, record: &olx_tool_record_t) {
        let is_start = record.Operation == OLX_TOOL_OPERATION_DEVICE_START;
        let device = is_start.then(|| (record.Device as usize, (self.device_name)(record.Device)));
        let is_range = record.Operation == OLX_TOOL_OPERATION_RANGE;
        let name = if is_range { record.Source.cast() } else { record.Function };
        // SAFETY: the caller vouches for the record.
        let (function, command, args) =
            unsafe { (text::string(name), command_name(record), details(record)) };
        let mut state = self.state.lock();
        let Some(state) = &mut *state else { return };
        state.devices.extend(device);
        match command {
            Some(name) if record.Phase == OLX_TOOL_PHASE_EXECUTED => {
                state.executed(record, &name, &args)
            }
            _ if function.is_empty() => {}
            command => {
                let thread = thread();
                state.slice(thread, &function, [record.StartTime, record.EndTime], &args);
                if command.is_some() && record.Error == OL_ERRC_SUCCESS {
                    state.arrow(r#""ph":"s""#, thread, record.StartTime, record.CorrelationId);
                }
            }
        }
    }

    fn finish(&self) {
        let Some(State { mut timeline, summary, .. }) = self.state.lock().take() else { return };
        let outcome = match timeline.close() {
            Ok(()) => "written to".to_owned(),
            Err(cause) => format!("cut short ({cause}) in"),
        };
        let path = timeline.path.to_string_lossy();
        text::print(&format!("offload: profile {outcome} {}\n{summary}", OneLine(&path)));
    }
}
