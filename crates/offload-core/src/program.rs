//! Programs and their symbols.

use crate::handle::{HandleMap, Kind};
use crate::pending::Retiring;
use crate::queue::Queue;
use crate::region::{Owner, Region};
use crate::{Handle, Runtime};
use offload_hal::{self as hal, Executor, Global, Result, error};
use offload_sync::{Mutex, Rank};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

/// How long destroying a program waits for another thread to finish adding to a queue. Only a driver
/// whose own queue is full takes that long, and then the destructors run late.
const SUBMISSION_PATIENCE: Duration = Duration::from_secs(1);

/// What to look for in a program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// A kernel.
    Kernel,
    /// A global variable.
    Variable,
}

/// The facts about a symbol.
pub enum SymbolInfo {
    /// A kernel, and how it runs.
    Kernel(Executor),
    /// A global variable.
    Variable(Global),
}

pub(crate) struct Program {
    handle: Handle,
    pub device: Handle,
    /// The symbols handed out. `None` once the program is destroyed.
    symbols: Mutex<Option<HashMap<(SymbolKind, String), Handle>>>,
    /// The queues that its destructors must wait for.
    users: Mutex<HandleMap<Weak<Queue>>>,
    image: Retiring<Image>,
}

/// A loaded image, whose destructors run at the latest when it is dropped.
struct Image {
    backend: Box<dyn hal::Program>,
    finalized: AtomicBool,
}

pub(crate) struct Symbol {
    pub name: String,
    pub item: Item,
    pub program: Arc<Program>,
}

pub(crate) enum Item {
    Kernel(Box<dyn hal::Kernel>),
    Variable(Global),
}

impl Image {
    fn finalize(&self) -> Result {
        if self.finalized.swap(true, Relaxed) { Ok(()) } else { self.backend.finalize() }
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

    fn is_in_use(&self) -> bool {
        let users: Vec<_> = self.users.lock().values().filter_map(Weak::upgrade).collect();
        users.iter().any(|queue| !queue.backend.is_idle())
    }
}

impl Runtime {
    /// Loads an image and runs its constructors.
    pub fn create_program(&self, device: Handle, image: &[u8]) -> Result<Handle> {
        let backend = self.device(device, "Device")?.backend.load(image)?;
        let image =
            Retiring::new(Image { backend, finalized: AtomicBool::new(false) }, &self.pending);
        self.programs.insert(|handle| Program {
            handle,
            device,
            symbols: Mutex::new(Rank::Symbols, Some(HashMap::new())),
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
                let region = self.regions.owned.write().remove(&global.address);
                drop(region);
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
        let item = find(&*program.image.get().backend, &key.1, kind)?;
        let mut symbols = program.symbols.lock();
        let symbols = symbols.as_mut().ok_or_else(destroyed)?;
        if let Some(&known) = symbols.get(&key) {
            return Ok(known);
        }
        let variable = if let Item::Variable(global) = item { Some(global) } else { None };
        let symbol = Symbol { name: key.1.clone(), item, program: Arc::clone(&program) };
        let symbol = self.symbols.insert(|_| symbol)?;
        symbols.insert(key, symbol);
        if let Some(Global { address: base, size: size @ 1.., writable }) = variable {
            let owner = Owner::Variable { writable, program: Arc::clone(&program) };
            self.regions.insert(Region { base, size, device: program.device, owner });
        }
        Ok(symbol)
    }

    /// The facts about a symbol.
    pub fn symbol_info(&self, symbol: Handle) -> Result<SymbolInfo> {
        Ok(match &self.symbols.get(symbol, "Symbol")?.item {
            Item::Kernel(kernel) => SymbolInfo::Kernel(kernel.info().executor),
            Item::Variable(global) => SymbolInfo::Variable(*global),
        })
    }
}

fn find(program: &dyn hal::Program, name: &str, kind: SymbolKind) -> Result<Item> {
    let kernel = || Ok(program.kernel(name)?.map(Item::Kernel));
    let variable = || Ok(program.global(name)?.map(Item::Variable));
    let found: Result<Option<Item>> = match kind {
        SymbolKind::Kernel => kernel(),
        SymbolKind::Variable => variable(),
    };
    found?.ok_or_else(|| {
        match kind {
            SymbolKind::Kernel if matches!(variable(), Ok(Some(_))) => {
                error!(NotFound, "{name:?} is a global variable; expected a kernel")
            }
            SymbolKind::Variable if matches!(kernel(), Ok(Some(_))) => {
                error!(NotFound, "{name:?} is a kernel; expected a global variable")
            }
            SymbolKind::Kernel => error!(
                NotFound,
                "{name:?} is no kernel of this program; in C++, declare it extern \"C\" or use \
                 its mangled name"
            ),
            SymbolKind::Variable => {
                error!(NotFound, "{name:?} is no global variable of this program")
            }
        }
        .about("Name")
    })
}
