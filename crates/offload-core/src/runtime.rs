//! Everything that exists between the first `olInit` and the last `olShutDown`.

use crate::device::LazyBackend;
use crate::event_table::EventTable;
use crate::handle::{Kind, Table};
use crate::pending::Pending;
use crate::program::{Program, Symbol};
use crate::queue::Queue;
use crate::recent::Threads;
use crate::region::Regions;
use crate::selection::Selection;
use crate::tools::Tools;
use offload_hal::{Backend, PlatformKind, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// How many generations of host functions a shutdown lets finish with the API still working. One
/// that adds itself for as long as it can must not keep the shutdown from ever ending.
const GENERATIONS: usize = 1000;

/// The live objects. Other modules add the operations on each kind.
// Fields are dropped in this order, so the devices outlive all that was made on them.
pub struct Runtime {
    pub(crate) tools: Tools,
    pub(crate) symbols: Table<Symbol>,
    pub(crate) programs: Table<Program>,
    pub(crate) regions: Arc<Regions>,
    pub(crate) events: EventTable,
    pub(crate) queues: Table<Queue>,
    /// A host function has added another.
    pub(crate) chained: AtomicBool,
    pub(crate) pending: Arc<Pending>,
    pub(crate) threads: Threads,
    pub(crate) selection: Result<Selection>,
    pub(crate) backends: Box<[LazyBackend]>,
}

impl Runtime {
    pub(crate) fn new(backends: &[(PlatformKind, Backend)]) -> Self {
        Self {
            tools: Tools::new(),
            symbols: Table::new(Kind::Symbol),
            programs: Table::new(Kind::Program),
            regions: Arc::new(Regions::new()),
            events: EventTable::new(),
            queues: Table::new(Kind::Queue),
            chained: AtomicBool::new(false),
            pending: Arc::new(Pending::new()),
            threads: Threads::new(),
            selection: Selection::from_environment(),
            backends: backends.iter().copied().map(LazyBackend::new).collect(),
        }
    }

    /// Waits for the work that has been submitted so far, and for host functions that it adds.
    pub(crate) fn finish_work(&self) {
        for _ in 0..GENERATIONS {
            self.pending.finish(|_| true);
            if !self.chained.swap(false, Relaxed) {
                break;
            }
        }
    }

    /// Releases everything. Destructors run first, newest program first, while memory still exists.
    pub(crate) fn close(self) {
        self.finish_work();
        for program in self.programs.handles() {
            // A destructor's failure must not stop the shutdown, and there is nobody left to tell.
            let _ = self.destroy_program(program);
        }
        self.tools.finish();
    }
}
