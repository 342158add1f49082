//! What the GPU backends share, with no knowledge of any driver.
//!
//! A driver's stream keeps only some of a queue's promises. It runs every callback on one thread,
//! forbids driver calls there, cannot wait for another backend's events, and may block the caller
//! of a copy. [`Queue`] makes up the difference over any [`Stream`]. [`BlockCache`] keeps small
//! allocations for reuse, a [`Releaser`] frees others in the background, [`FillPlan`] reduces any fill
//! to what GPUs can do, and [`Anchors`] put a device's times on the host's clock.

mod cache;
mod clock;
mod event;
mod fill;
mod foreign;
mod line;
mod queue;
mod releaser;
mod stream;
mod threads;

pub use cache::BlockCache;
pub use clock::{Anchors, Clock};
pub use fill::{FillPlan, FillStep, fill_host};
pub use foreign::{Adopted, adoption_refusal, duplicate};
pub use queue::Queue;
pub use releaser::Releaser;
pub use stream::{Stream, Timing};
pub use threads::Threads;
