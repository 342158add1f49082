//! What the GPU backends share, with no knowledge of any driver.
//!
//! A driver's stream keeps only some of a queue's promises. It runs every callback on one thread,
//! forbids driver calls there, cannot wait for another backend's events, and may block the caller
//! of a copy. [`Queue`] makes up the difference over any [`Stream`]. A [`Heap`] keeps small
//! allocations for reuse, a [`Releaser`] frees others in the background, [`FillPlan`] reduces any fill
//! to what GPUs can do, and [`Anchors`] put a device's times on the host's clock.

mod clock;
mod event;
mod fill;
mod foreign;
mod heap;
mod image;
#[cfg(all(test, loom))]
mod models;
mod queue;
mod range_lock;
mod releaser;
mod state;
mod stream;
mod table;
mod threads;

pub use clock::{Anchors, Clock};
pub use fill::{FillPlan, FillStep, fill_host};
pub use foreign::{adoption_refusal, duplicate};
pub use heap::{Allocation, Allocator, Block, Heap};
pub use image::{invalid_image, load_best};
pub use queue::Queue;
pub use range_lock::RangeLock;
pub use releaser::Releaser;
pub use stream::{Stream, Timing};
pub use table::{Failure, Outcome, Returned};
pub use threads::DeviceThreads;
