//! Programs and their symbols.

use crate::handle::{HandleMap, Kind};
use crate::names::Spellings;
use crate::pending::{Resource, Retiring};
use crate::queue::Queue;
use crate::region::{Lookup, Owner, Region};
use crate::{Handle, Runtime};
use offload_hal::{self as hal, Error, Global, KernelInfo, Parameter, Result, SymbolKind, error};
use offload_image::readable;
use offload_sync::{Mutex, Rank};
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

/// How long destroying a program waits for another thread to finish adding to a queue. Only a driver
/// whose own queue is full takes that long, and then the destructors run late.
const SUBMISSION_PATIENCE: Duration = Duration::from_secs(1);

/// The most names that an error lists.
const LISTED_NAMES: usize = 8;

/// The facts about a symbol.
pub struct SymbolInfo {
    /// As the linker sees it.
    pub name: String,
    /// As C++ spells it.
    pub source_name: String,
    /// What it names.
    pub item: SymbolItem,
}

/// The facts about what a symbol names.
pub enum SymbolItem {
    /// A kernel and its parameters.
    Kernel(KernelInfo, Vec<Parameter>),
    /// A global variable.
    Variable(Global),
}

pub(crate) struct Program {
    pub handle: Handle,
    pub device: Handle,
    /// The symbols handed out. `None` once the program is destroyed.
    symbols: Mutex<Option<HashMap<(SymbolKind, String), Handle>>>,
    /// For each kind of symbol, made when a name is first not found as it stands.
    spellings: [OnceLock<Spellings>; 2],
    /// The queues that its destructors must wait for.
    users: Mutex<HandleMap<Weak<Queue>>>,
    image: Retiring<Image>,
}

/// A loaded image, whose destructors run at the latest when it is dropped.
struct Image {
    backend: Arc<dyn hal::Program>,
    finalized: AtomicBool,
}

pub(crate) struct Symbol {
    pub name: String,
    source_name: OnceLock<CString>,
    pub item: Item,
    pub program: Arc<Program>,
}

pub(crate) enum Item {
    Kernel(Box<dyn hal::Kernel>),
    Variable(Global),
}

impl Symbol {
    pub fn source_name(&self) -> &CStr {
        self.source_name.get_or_init(|| CString::new(readable(&self.name)).unwrap_or_default())
    }
}

impl Image {
    fn finalize(&self) -> Result {
        if self.finalized.swap(true, Relaxed) { Ok(()) } else { self.backend.finalize() }
    }
}

impl Resource for Image {
    fn drop_without_waiting(self: Box<Self>) {
        let backend = Arc::clone(&self.backend);
        // The destructors run here, before memory that was freed after the program goes.
        drop(self);
        backend.drop_without_waiting();
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // The call that destroyed the program has returned, so there is nobody to tell.
        let _ = self.finalize();
    }
}

impl Program {
    /// Notes that `queue` has work that involves this program.
    #[inline]
    pub fn used_by(&self, queue: &Arc<Queue>) {
        if queue.last_program.load(Relaxed) != self.handle.0 {
            let mut users = self.users.lock();
            if users.len() == users.capacity() {
                users.retain(|_, user| user.strong_count() > 0);
                // Room for as many again keeps these sweeps rare.
                let live = users.len();
                users.reserve(live);
            }
            users.entry(queue.handle).or_insert_with(|| Arc::downgrade(queue));
            queue.last_program.store(self.handle.0, Relaxed);
        }
    }

    /// The linker's name for the one symbol that a C++ spelling fits.
    fn linker_name(&self, spelling: &str, kind: SymbolKind) -> Result<&str> {
        let (backend, cell) = (&*self.image.get().backend, &self.spellings[kind as usize]);
        let spellings = match cell.get() {
            Some(spellings) => spellings,
            None => backend.names(kind).map(|names| cell.get_or_init(|| Spellings::new(names)))?,
        };
        match spellings.fitting(spelling) {
            [name] => return Ok(name),
            [] => Err(not_found(backend, spelling, kind)),
            several => Err(error!(
                InvalidArgument,
                "{spelling:?} fits {} symbols; expected one of {}",
                several.len(),
                listed(several)
            )),
        }
        .map_err(|error| error.about("Name"))
    }

    fn is_in_use(&self) -> bool {
        let users: Vec<_> = self.users.lock().values().filter_map(Weak::upgrade).collect();
        users.iter().any(|queue| !queue.backend.is_idle())
    }
}

impl Runtime {
    /// Loads an image and runs its constructors.
    pub fn create_program(&self, device: Handle, image: &[u8]) -> Result<Handle> {
        let allocations: Arc<dyn hal::Allocations> =
            Arc::new(Lookup(Arc::downgrade(&self.regions)));
        let backend = self.device(device, "Device")?.backend.load(image, &allocations)?;
        let image = Retiring::new(
            Image { backend: backend.into(), finalized: AtomicBool::new(false) },
            &self.pending,
        );
        self.programs.insert(|handle| Program {
            handle,
            device,
            symbols: Mutex::new(Rank::Symbols, Some(HashMap::new())),
            spellings: Default::default(),
            users: Mutex::new(Rank::Spares, HandleMap::default()),
            image,
        })
    }

    /// Whether an image suits a device.
    pub fn is_valid_binary(&self, device: Handle, image: &[u8]) -> Result<bool> {
        Ok(self.device(device, "Device")?.backend.accepts(image))
    }

    /// Releases a program and its symbols. Its destructors run now, unless it is in use.
    pub fn destroy_program(&self, handle: Handle) -> Result {
        let program = self.programs.remove(handle, "Program")?;
        let symbols = program.symbols.lock().take();
        for symbol in symbols.into_iter().flat_map(HashMap::into_values) {
            if let Item::Variable(global) = self.symbols.remove(symbol, "Symbol")?.item
                && global.size > 0
            {
                self.remove_region(global.address, |_| true);
            }
        }
        self.threads.forget_within(&program, SUBMISSION_PATIENCE);
        match Arc::into_inner(program) {
            Some(program) if !program.is_in_use() => program.image.get().finalize(),
            _ => Ok(()),
        }
    }

    /// Finds a kernel or variable.
    pub fn symbol(&self, handle: Handle, name: &[u8], kind: SymbolKind) -> Result<Handle> {
        let program = self.programs.get(handle, "Program")?;
        let destroyed = || Kind::Program.rejection(handle, "Program");
        let key = (kind, String::from_utf8_lossy(name).into_owned());
        if let Some(&known) = program.symbols.lock().as_ref().ok_or_else(destroyed)?.get(&key) {
            return Ok(known);
        }
        // A driver may load code here, so this is outside the lock and another thread may win.
        let Some(item) = find(&*program.image.get().backend, &key.1, kind)? else {
            return self.symbol(handle, program.linker_name(&key.1, kind)?.as_bytes(), kind);
        };
        let mut symbols = program.symbols.lock();
        let symbols = symbols.as_mut().ok_or_else(destroyed)?;
        if let Some(&known) = symbols.get(&key) {
            return Ok(known);
        }
        let variable = if let Item::Variable(global) = item { Some(global) } else { None };
        let symbol = Symbol {
            name: key.1.clone(),
            source_name: OnceLock::new(),
            item,
            program: Arc::clone(&program),
        };
        let symbol = self.symbols.insert(|_| symbol)?;
        symbols.insert(key, symbol);
        if let Some(Global { address: base, size: size @ 1.., writable }) = variable {
            let owner = Owner::Variable { writable, program: Arc::clone(&program) };
            self.regions.insert(Region { base, size, device: program.device, owner });
        }
        Ok(symbol)
    }

    /// The names of a program's symbols of one kind, in order.
    pub fn symbol_names(&self, program: Handle, kind: SymbolKind) -> Result<Vec<String>> {
        let mut names = self.programs.get(program, "Program")?.image.get().backend.names(kind)?;
        names.sort_unstable();
        Ok(names)
    }

    /// The facts about a symbol.
    pub fn symbol_info(&self, symbol: Handle) -> Result<SymbolInfo> {
        let symbol = self.symbols.get(symbol, "Symbol")?;
        let item = match &symbol.item {
            Item::Kernel(kernel) => SymbolItem::Kernel(*kernel.info(), kernel.parameters().into()),
            Item::Variable(global) => SymbolItem::Variable(*global),
        };
        let source_name = symbol.source_name().to_string_lossy().into_owned();
        Ok(SymbolInfo { name: symbol.name.clone(), source_name, item })
    }
}

fn find(program: &dyn hal::Program, name: &str, kind: SymbolKind) -> Result<Option<Item>> {
    Ok(match kind {
        SymbolKind::Kernel => program.kernel(name)?.map(Item::Kernel),
        SymbolKind::Variable => program.global(name)?.map(Item::Variable),
    })
}

fn not_found(program: &dyn hal::Program, name: &str, kind: SymbolKind) -> Error {
    let exists_as = |kind| matches!(find(program, name, kind), Ok(Some(_)));
    let others = || listed(&program.names(kind).unwrap_or_default());
    match kind {
        SymbolKind::Kernel if exists_as(SymbolKind::Variable) => {
            error!(NotFound, "{name:?} is a global variable; expected a kernel")
        }
        SymbolKind::Variable if exists_as(SymbolKind::Kernel) => {
            error!(NotFound, "{name:?} is a kernel; expected a global variable")
        }
        SymbolKind::Kernel => {
            error!(NotFound, "{name:?} is no kernel of this program, which has {}", others())
        }
        SymbolKind::Variable => {
            error!(
                NotFound,
                "{name:?} is no global variable of this program, which has {}",
                others()
            )
        }
    }
}

fn listed(names: &[String]) -> String {
    let shown = names.iter().take(LISTED_NAMES).map(|name| format!("{:?}", readable(name)));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "none".into(),
        count if count > LISTED_NAMES => format!("{shown} and {} more", count - LISTED_NAMES),
        _ => shown,
    }
}
