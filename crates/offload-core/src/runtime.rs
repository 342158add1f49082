//! Everything that exists between the first `olInit` and the last `olShutDown`.

use crate::context::Context;
use crate::device::LazyBackend;
use crate::event::Event;
use crate::handle::{Kind, Table};
use crate::pending::TrackedQueue;
use crate::pressure::PendingMemory;
use crate::program::{Program, Symbol};
use crate::queue::Queue;
use crate::region::Regions;
use crate::selection::Selection;
use crate::tools::Tools;
use offload_hal::{Backend, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// How many generations of host functions a shutdown lets finish with the API still working. One
/// that adds itself for as long as it can must not keep the shutdown from ever ending.
const GENERATIONS: usize = 1000;

/// The devices, the tools, and the tables in which handles and addresses are looked up. Other modules
/// add the operations on each kind of object.
// Fields are dropped in this order, so the devices outlive all that was made on them.
pub struct Runtime {
    pub(crate) tools: Tools,
    pub(crate) symbols: Table<Arc<Symbol>>,
    pub(crate) programs: Table<Arc<Program>>,
    pub(crate) regions: Arc<Regions>,
    pub(crate) events: Table<Event>,
    pub(crate) queues: Table<Arc<Queue>>,
    pub(crate) contexts: Table<Arc<Context>>,
    pub(crate) default_context: Arc<Context>,
    /// Of the host's memory, whichever device it was allocated for.
    pub(crate) pending_host_memory: Arc<PendingMemory>,
    /// A host function has added another.
    pub(crate) has_new_generation: AtomicBool,
    pub(crate) selection: Result<Selection>,
    pub(crate) backends: Box<[LazyBackend]>,
}

impl Runtime {
    pub(crate) fn new(backends: &[&'static Backend]) -> Self {
        Self {
            tools: Tools::new(),
            symbols: Table::new(Kind::Symbol),
            programs: Table::new(Kind::Program),
            regions: Arc::new(Regions::new()),
            events: Table::new(Kind::Event),
            queues: Table::new(Kind::Queue),
            contexts: Table::new(Kind::Context),
            default_context: Context::new_default(),
            pending_host_memory: Arc::default(),
            has_new_generation: AtomicBool::new(false),
            selection: Selection::from_environment(backends),
            backends: backends.iter().copied().map(LazyBackend::new).collect(),
        }
    }

    /// Waits for the work that has been submitted so far, and for host functions that it adds.
    pub(crate) fn finish_work(&self) {
        for _ in 0..GENERATIONS {
            TrackedQueue::finish_all(&self.busy_queues());
            self.collect_all();
            if !self.has_new_generation.swap(false, Relaxed) {
                break;
            }
        }
    }

    /// Releases everything. Destructors run first, newest program first, while memory still exists.
    pub(crate) fn close(self) {
        self.finish_work();
        self.default_context.pending.all_contexts().iter().for_each(|pending| pending.close());
        for program in self.programs.handles(|_| true) {
            // A destructor's failure must not stop the shutdown, and there is nobody left to tell.
            let _ = self.destroy_program(program);
        }
        self.tools.finish();
    }
}
