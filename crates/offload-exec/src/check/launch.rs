//! What the threads that run one checked launch have in common.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use offload_kernel_abi::{Checks, Site};

use super::findings::{Finding, Kind};
use super::order::Releases;
use super::shadow::{self, PageTable};
use super::{Checker, Checking, DeviceWork, Heap, lock};
use crate::kernel::Code;
use crate::{Fault, Launch, Progress};

/// The longest name of a kernel that keeps its template's arguments.
const MAX_NAME_BYTES: usize = 60;

/// The launches that have started and not finished, by the address of their [`Progress`].
#[derive(Default)]
pub struct Running(Mutex<HashMap<usize, Arc<LaunchChecker>>>);

pub struct LaunchChecker {
    pub checker: Arc<Checker>,
    pub heap: Option<Arc<dyn Heap>>,
    pub kernel: Arc<str>,
    /// Whether its host has memory of its own.
    pub is_in_program: bool,
    /// Whether it is from before format version 3, and so says too little for some checks.
    pub is_old: bool,
    pub groups: u64,
    pub argument_bytes: usize,
    pub shadow: PageTable,
    pub releases: Releases,
    /// The sites that cells name, by their addresses: the numbers, and the reverse.
    sites: Mutex<(HashMap<usize, u16>, Vec<usize>)>,
    first_error: OnceLock<String>,
    finished_groups: AtomicU64,
    _work: DeviceWork,
}

impl LaunchChecker {
    /// Zero if cells have no room for more.
    pub fn number_of(&self, site: &Site) -> u16 {
        let (address, (numbers, sites)) =
            (std::ptr::from_ref(site) as usize, &mut *lock(&self.sites));
        *numbers.entry(address).or_insert_with(|| {
            sites.push(address);
            if sites.len() < shadow::Cell::SITES { sites.len() as u16 } else { 0 }
        })
    }

    pub fn site(&self, number: usize) -> Option<&Site> {
        let address = *lock(&self.sites).1.get(number.checked_sub(1)?)?;
        // SAFETY: it is a constant of the image, which is loaded while its kernel runs.
        Some(unsafe { &*(address as *const Site) })
    }

    /// Gives the finding's text.
    pub fn report(&self, mut finding: Finding, thread: String) -> String {
        (finding.kernel, finding.thread) = (self.kernel.to_string(), thread);
        let text = finding.to_string();
        if self.checker.findings.add(finding) {
            self.first_error.get_or_init(|| text.clone());
        }
        text
    }
}

impl Drop for LaunchChecker {
    fn drop(&mut self) {
        self.shadow.recycle(&self.checker.spare_cells);
    }
}

/// One thread's part in a checked launch.
pub struct Share<'a> {
    code: &'a Code,
    checking: &'a Checking,
    launch: &'a Launch,
    progress: &'a Progress,
    /// A thread that comes too late to get a group must not start the launch anew.
    joined: OnceCell<Arc<LaunchChecker>>,
    groups: Cell<u64>,
}

impl<'a> Share<'a> {
    /// Absent unless the code is checked.
    #[inline]
    pub fn new(code: &'a Code, launch: &'a Launch, progress: &'a Progress) -> Option<Self> {
        let checking = code.checking.as_ref()?;
        Some(Self {
            code,
            checking,
            launch,
            progress,
            joined: OnceCell::new(),
            groups: Cell::new(0),
        })
    }

    fn key(&self) -> usize {
        std::ptr::from_ref(self.progress) as usize
    }

    /// Counts a group that this thread starts.
    pub fn add_group(&self) -> &Arc<LaunchChecker> {
        self.groups.set(self.groups.get() + 1);
        self.joined.get_or_init(|| {
            let mut running = lock(&self.checking.checker.running.0);
            Arc::clone(running.entry(self.key()).or_insert_with(|| Arc::new(self.begin())))
        })
    }

    fn begin(&self) -> LaunchChecker {
        let (Checking { checker, heap }, code) = (self.checking.clone(), self.code);
        checker.launches.fetch_add(1, Relaxed);
        let launch = LaunchChecker {
            _work: DeviceWork::begin(&checker),
            checker,
            heap,
            kernel: Arc::clone(code.short_name.get_or_init(|| short_name(&code.name).into())),
            is_in_program: code.checks == Checks::Program,
            is_old: code.version < 3,
            groups: self.launch.groups(),
            argument_bytes: code.argument_bytes(),
            shadow: PageTable::default(),
            releases: Releases::default(),
            sites: Mutex::default(),
            first_error: OnceLock::new(),
            finished_groups: AtomicU64::new(0),
        };
        if launch.is_old {
            let detail =
                "an earlier release built this image; build it again for all of them".into();
            launch.checker.findings.add(Finding::new(Kind::Unchecked, detail, &[]));
        }
        launch
    }

    /// Takes the outcome of this thread's groups, once `progress` knows of it.
    ///
    /// A launch with errors fails when it has run to its end. In a CUDA program it does not, since that
    /// failure would be the end of the device.
    pub fn finish(self, outcome: Result<(), Fault>) -> Result<(), Fault> {
        let Some(launch) = self.joined.get() else { return outcome };
        let groups = self.groups.get();
        let is_last = launch.finished_groups.fetch_add(groups, std::sync::atomic::Ordering::AcqRel)
            + groups
            == launch.groups;
        if is_last || self.progress.has_failed() {
            lock(&launch.checker.running.0).remove(&self.key());
        }
        let error = launch.first_error.get().filter(|_| is_last && !launch.is_in_program);
        outcome.and(error.map_or(Ok(()), |text| Err(Fault::Trap(text.clone()))))
    }
}

/// Without its parameters, and without its template's arguments if those are long.
fn short_name(symbol: &str) -> String {
    let name = offload_image::symbol::without_parameters(symbol);
    let name = name.strip_prefix("void ").unwrap_or(&name);
    match name.split_once('<') {
        Some((template, _)) if name.len() > MAX_NAME_BYTES => format!("{template}<...>"),
        _ => name.into(),
    }
}
