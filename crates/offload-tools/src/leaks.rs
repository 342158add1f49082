//! `OFFLOAD_LEAK_CHECK`: what was made and never released, by the place that made it.

use crate::backtrace::{self, Backtrace};
use crate::text::{self, OneLine};
use crate::{DeviceName, Observer};
use offload_sync::{Mutex, Rank};
use offload_sys::*;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::Range;

/// Keeps a record of each live object, and prints those that are left at the end.
pub struct LeakChecker {
    device_name: DeviceName,
    own_code: Range<usize>,
    /// `None` once it has reported.
    state: Mutex<Option<State>>,
}

#[derive(Default)]
struct State {
    devices: HashMap<usize, String>,
    /// A range may be registered many times.
    live: BTreeMap<Object, Vec<Origin>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Object {
    noun: &'static str,
    device: usize,
    /// Its handle or address.
    name: usize,
}

struct Origin {
    size: usize,
    site: Site,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    function: String,
    location: Result<String, Backtrace>,
}

/// The object that an operation makes, or else releases.
fn subject(record: &olx_tool_record_t) -> Option<(Object, bool)> {
    let (address, operation) = (record.Address as usize, record.Operation);
    let (noun, name, making) = match operation {
        OLX_TOOL_OPERATION_ALLOCATE | OLX_TOOL_OPERATION_FREE => {
            ("allocation", address, OLX_TOOL_OPERATION_ALLOCATE)
        }
        OLX_TOOL_OPERATION_ADOPT | OLX_TOOL_OPERATION_DISOWN => {
            ("adopted range", address, OLX_TOOL_OPERATION_ADOPT)
        }
        OLX_TOOL_OPERATION_REGISTER | OLX_TOOL_OPERATION_UNREGISTER => {
            ("registration", address, OLX_TOOL_OPERATION_REGISTER)
        }
        OLX_TOOL_OPERATION_PROGRAM_LOAD | OLX_TOOL_OPERATION_PROGRAM_UNLOAD => {
            ("program", record.Program as usize, OLX_TOOL_OPERATION_PROGRAM_LOAD)
        }
        OLX_TOOL_OPERATION_QUEUE_CREATE | OLX_TOOL_OPERATION_QUEUE_DESTROY => {
            ("queue", record.Queue as usize, OLX_TOOL_OPERATION_QUEUE_CREATE)
        }
        OLX_TOOL_OPERATION_EVENT_CREATE | OLX_TOOL_OPERATION_EVENT_DESTROY => {
            ("event", record.Event as usize, OLX_TOOL_OPERATION_EVENT_CREATE)
        }
        _ => return None,
    };
    Some((Object { noun, device: record.Device as usize, name }, operation == making))
}

impl LeakChecker {
    /// One that has seen nothing.
    pub fn new(device_name: DeviceName) -> Self {
        let state = Mutex::new(Rank::Leaf, Some(State::default()));
        Self { device_name, own_code: backtrace::own_code(), state }
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        self.state.lock().as_mut().map(change);
    }
}

impl State {
    /// Undoing a registration names the whole range, of which a later one may have been a part.
    fn release(&mut self, object: Object, size: usize) {
        let last = Object { name: object.name + size.saturating_sub(1), ..object };
        if let Some((&found, origins)) = self.live.range_mut(object..=last).next_back() {
            origins.pop();
            if origins.is_empty() {
                self.live.remove(&found);
            }
        }
    }

    fn report(&self) -> String {
        let mut groups: BTreeMap<_, (usize, usize, usize)> = BTreeMap::new();
        for (object, origins) in &self.live {
            for origin in origins {
                let key = (object.noun, &origin.site, object.device);
                let (count, bytes, _) = groups.entry(key).or_insert((0, 0, object.name));
                (*count, *bytes) = (*count + 1, *bytes + origin.size);
            }
        }
        let plural = |count| if count == 1 { "" } else { "s" };
        let total: usize = groups.values().map(|group| group.0).sum();
        let mut report =
            format!("offload: leak check: {total} object{} never released\n", plural(total));
        for ((noun, site, device), (count, bytes, first)) in groups {
            let device = OneLine(self.devices.get(&device).map_or("", String::as_str));
            let bytes = if bytes > 0 { format!(" of {bytes} bytes") } else { String::new() };
            let which = if count == 1 { "" } else { "the first is " };
            let (ending, function) = (plural(count), &site.function);
            let _ = writeln!(
                report,
                "  {count} {noun}{ending}{bytes} on {device} ({which}{first:#x}), from {function}"
            );
            let lines = match &site.location {
                Ok(location) => vec![location.clone()],
                Err(backtrace) => backtrace.lines().collect(),
            };
            report.extend(lines.iter().map(|line| format!("      at {}\n", OneLine(line))));
        }
        report
    }
}

impl Observer for LeakChecker {
    fn phases(&self) -> olx_tool_phases_t {
        OLX_TOOL_PHASE_BEGIN.0 | OLX_TOOL_PHASE_END.0
    }

    unsafe fn observe(&self, record: &olx_tool_record_t) {
        let has_succeeded = record.Error == OL_ERRC_SUCCESS;
        match (subject(record), record.Phase) {
            (None, OLX_TOOL_PHASE_END) if record.Operation == OLX_TOOL_OPERATION_DEVICE_START => {
                let name = (self.device_name)(record.Device);
                self.change(|state| drop(state.devices.insert(record.Device as usize, name)));
            }
            (Some((object, true)), OLX_TOOL_PHASE_END) if has_succeeded => {
                // SAFETY: the caller vouches for the record.
                let (function, location) =
                    unsafe { (text::string(record.Function), text::location(record)) };
                let location = location.ok_or_else(|| Backtrace::capture(&self.own_code));
                let size = if record.Address.is_null() { 0 } else { record.Size };
                let origin = Origin { size, site: Site { function: function.into(), location } };
                self.change(|state| state.live.entry(object).or_default().push(origin));
            }
            // Releasing a live object always releases it. By the end of a free, another thread may
            // already have been given the same address.
            (Some((object, false)), OLX_TOOL_PHASE_BEGIN) => {
                let is_range = record.Operation == OLX_TOOL_OPERATION_UNREGISTER;
                self.change(|state| state.release(object, if is_range { record.Size } else { 0 }));
            }
            _ => {}
        }
    }

    fn finish(&self) {
        let state = self.state.lock().take();
        if let Some(state) = state.filter(|state| !state.live.is_empty()) {
            text::print(&state.report());
        }
    }
}
