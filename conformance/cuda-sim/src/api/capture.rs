//! Capturing a stream into a graph, and the calls that this forbids elsewhere in the process.

use crate::call::{Call, Out, entries};
use crate::status::*;
use crate::world::Id;
use std::cell::Cell;

/// The values of `CUstreamCaptureMode`. The one between them concerns only the capturing thread.
const GLOBAL: u32 = 0;
const RELAXED: u32 = 2;

/// Parts of the names of the "potentially unsafe" calls. NVIDIA gives no list, so these are the
/// calls that allocate, release or ask about progress.
const UNSAFE_CALLS: [&str; 8] =
    ["MemAlloc", "MemFree", "egister", "ModuleLoad", "Unload", "SetLimit", "Query", "Synchronize"];

thread_local!(static THREAD_MODE: Cell<u32> = const { Cell::new(GLOBAL) });

#[derive(Clone, Copy)]
pub struct Capture {
    mode: u32,
    thread: libc::pthread_t,
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: the call has no preconditions.
    unsafe { libc::pthread_self() }
}

impl Call {
    /// Whether a capture forbids this thread to call the function. The driver also spoils the capture.
    pub fn is_forbidden_by_capture(&self, function: &str) -> bool {
        let forbids = |capture: Capture| match THREAD_MODE.get() {
            RELAXED => false,
            _ if capture.thread == this_thread() => capture.mode != RELAXED,
            mode => mode == GLOBAL && capture.mode == GLOBAL,
        };
        UNSAFE_CALLS.iter().any(|part| function.contains(part))
            && self.streams.values().filter_map(|stream| stream.capture).any(forbids)
    }

    fn set_capture(&mut self, handle: Id, capture: Option<Capture>) -> Result {
        let id = self.stream(handle)?;
        self.streams.entry(id).and_modify(|stream| stream.capture = capture);
        Ok(())
    }
}

entries! {
    fn cuStreamBeginCapture_v2(call, stream: Id, mode: u32) {
        call.require(mode <= RELAXED, "the mode is unknown")?;
        call.set_capture(stream, Some(Capture { mode, thread: this_thread() }))
    }

    fn cuStreamEndCapture(call, stream: Id, graph: Out<Id>) {
        graph.offer(0);
        call.set_capture(stream, None)
    }

    fn cuStreamIsCapturing(call, stream: Id, out: Out<u32>) {
        let stream = call.stream(stream)?;
        call.put(out, call.streams[&stream].capture.is_some().into())
    }

    fn cuThreadExchangeStreamCaptureMode(call, mode: Option<&mut u32>) {
        let mode = mode.filter(|mode| **mode <= RELAXED);
        let mode = mode.ok_or_else(|| call.refuse(INVALID_VALUE, "the mode is null or unknown"))?;
        *mode = THREAD_MODE.replace(*mode);
        Ok(())
    } unchecked {}
}
