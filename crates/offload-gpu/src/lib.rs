//! What the GPU backends share, with no knowledge of any driver.
//!
//! A driver's stream keeps only some of a queue's promises. It runs every callback on one thread,
//! forbids driver calls there, cannot wait for another backend's events, and may block the caller
//! of a copy. [`Queue`] makes up the difference over any [`Stream`]. [`BlockCache`] keeps small
//! allocations for reuse, and [`FillPlan`] reduces any fill to what GPUs can do.

mod cache;
mod event;
mod fill;
mod line;
mod queue;
mod stream;
mod threads;

pub use cache::BlockCache;
pub use fill::{FillPlan, FillStep, fill_host};
pub use queue::Queue;
pub use stream::{Stream, Timing};
pub use threads::Threads;
