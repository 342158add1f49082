//! The tools behind `OFFLOAD_PROFILE` and `OFFLOAD_LEAK_CHECK`. They see only what any subscriber
//! sees: the records of `olxSubscribe`.

mod backtrace;
mod leaks;
mod profile;
mod summary;
mod text;
mod timeline;

pub use leaks::LeakChecker;
use offload_sys::{ol_device_handle_t, olx_tool_phases_t, olx_tool_record_t};
pub use profile::Profiler;

/// A subscriber.
pub trait Observer: Send + Sync {
    /// The phases that it is told of.
    fn phases(&self) -> olx_tool_phases_t;

    /// Takes one record.
    ///
    /// # Safety
    ///
    /// The record's strings, location and launch size must be null or valid.
    unsafe fn observe(&self, record: &olx_tool_record_t);

    /// The runtime or the process is ending. Only the first call does anything.
    fn finish(&self) {}
}

/// Gives the name that a report uses for a device.
pub type DeviceName = fn(ol_device_handle_t) -> String;
