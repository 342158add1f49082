//! Programs and their symbols.

use crate::device::Device;
use crate::handle::Kind;
use crate::names::Spellings;
use crate::pending::{Release, Resource};
use crate::region::{Lookup, Owner, Region};
use crate::{Handle, Runtime};
use offload_hal::{
    self as hal, Error, Global, KernelInfo, MemoryKind, Parameter, Result, SymbolKind, error,
};
use offload_image::readable;
use offload_sync::{Mutex, Rank};
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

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
    pub context: Handle,
    pub device: Arc<Device>,
    /// The symbols handed out. `None` once the program is destroyed.
    symbols: Mutex<Option<HashMap<(SymbolKind, String), Handle>>>,
    /// For each kind of symbol, made when a name is first not found as it stands.
    spellings: [OnceLock<Spellings>; 2],
    pub image: Resource<Image>,
}

/// A loaded image, whose destructors run at the latest when it is dropped.
pub(crate) struct Image {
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

impl Release for Image {
    fn has_destructors(&self) -> bool {
        self.backend.has_destructors() && !self.finalized.load(Relaxed)
    }

    fn may_wait_for_device(&self) -> bool {
        self.backend.may_wait_for_device()
    }

    fn release_late(self: Box<Self>) {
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
}

impl Runtime {
    /// Loads an image and runs its constructors.
    pub fn create_program(
        &self,
        context: Option<Handle>,
        device: Handle,
        image: &[u8],
    ) -> Result<Handle> {
        let allocations: Arc<dyn hal::Allocations> =
            Arc::new(Lookup(Arc::downgrade(&self.regions)));
        let (context, device) = self.context_and_device(context, device)?;
        let backend = self
            .obtain_when_possible(device, MemoryKind::Device, || {
                device.backend.load(image, &allocations)
            })?
            .into();
        let image = Image { backend, finalized: AtomicBool::new(false) };
        let memory = self.pending_memory(device, MemoryKind::Device);
        let image = Resource::new(image, device.scope(false), &context.pending, memory);
        self.programs.insert(|handle| {
            Arc::new(Program {
                handle,
                context: context.handle,
                device: Arc::clone(device),
                symbols: Mutex::new(Rank::Symbols, Some(HashMap::new())),
                spellings: Default::default(),
                image,
            })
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
                self.regions.remove(global.address, |_| true);
            }
        }
        // If another thread is in a call that uses it, the destructors run late.
        let Some(mut program) = Arc::into_inner(program) else { return Ok(()) };
        if program.image.users.any_pending() { Ok(()) } else { program.image.get().finalize() }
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
        let symbol = self.symbols.insert(|_| Arc::new(symbol))?;
        symbols.insert(key, symbol);
        if let Some(Global { address: base, size: size @ 1.., writable }) = variable {
            let owner = Owner::Variable { writable, program: Arc::clone(&program) };
            let (context, device) = (program.context, Arc::clone(&program.device));
            self.regions.insert(Region { base, size, context, device, owner });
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
