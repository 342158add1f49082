//! The device code of a program's source files, and its kernels and variables by their host addresses.
//!
//! An image is loaded on a device when a call first needs it there. No lock is held meanwhile: loading
//! takes the dynamic loader's lock, under which another thread's library may be registering its units.

use crate::device::Device;
use crate::status::Result;
use crate::{Table, kernel, runtime};
use offload_client::{ErrorKind, Program, Queue};
use offload_image::cpu;
use offload_kernel_abi::Checks;
use offload_kernel_abi::unit::{self as abi, Unit};
use offload_sys::OL_ALLOC_TYPE_MANAGED;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int};
use std::sync::{Arc, LazyLock, OnceLock, Weak};

/// By address. Each lasts as long as a symbol has it.
static IMAGES: Mutex<BTreeMap<usize, Weak<Image>>> = Mutex::new(BTreeMap::new());
/// A template's kernel has one address for all the files that have it. The first of them serves.
static SYMBOLS: LazyLock<Table<usize, SmallVec<[Symbol; 1]>>> = LazyLock::new(Table::default);
/// The size of each managed variable by its real address, which is what host code has for it.
static MANAGED_SIZES: LazyLock<Table<usize, usize>> = LazyLock::new(Table::default);

pub struct Image {
    bytes: &'static [u8],
    managed: Mutex<Vec<Arc<Managed>>>,
    /// By device.
    programs: Mutex<BTreeMap<c_int, Program>>,
}

#[derive(Clone)]
pub struct Symbol {
    unit: usize,
    name: &'static CStr,
    pub is_kernel: bool,
    pub is_hip: bool,
    image: Arc<Image>,
    managed: Option<Arc<Managed>>,
}

/// A `__managed__` variable, which all devices share.
struct Managed {
    name: &'static CStr,
    address: OnceLock<usize>,
}

pub fn images() -> Vec<Arc<Image>> {
    IMAGES.lock().values().filter_map(Weak::upgrade).collect()
}

/// # Safety
///
/// The unit must be from `ol-nvcc`.
unsafe fn symbols_of(unit: &Unit) -> &[abi::Symbol] {
    // SAFETY: a unit points to that many.
    unsafe { std::slice::from_raw_parts(unit.symbols, unit.symbol_count as usize) }
}

/// # Safety
///
/// The unit must be from `ol-nvcc`, and stay loaded until it is unregistered.
pub unsafe fn register(unit: &Unit) {
    let mut images = IMAGES.lock();
    let known = images.entry(unit.image as usize).or_default();
    let image = known.upgrade().unwrap_or_else(|| {
        // SAFETY: the image follows its size.
        let bytes = unsafe {
            let start = unit.image.cast::<u8>().add(abi::IMAGE_OFFSET);
            std::slice::from_raw_parts(start, *unit.image as usize)
        };
        Arc::new(Image { bytes, managed: Mutex::default(), programs: Mutex::default() })
    });
    *known = Arc::downgrade(&image);
    drop(images);

    // SAFETY: the caller vouches for the unit.
    for &abi::Symbol { host, name, kind } in unsafe { symbols_of(unit) } {
        // SAFETY: as above.
        let name = unsafe { CStr::from_ptr(name) };
        let new = || Arc::new(Managed { name, address: OnceLock::new() });
        let managed = (kind == abi::MANAGED).then(new);
        image.managed.lock().extend(managed.clone());
        SYMBOLS.entry(host as usize).or_default().push(Symbol {
            unit: (&raw const *unit).addr(),
            name,
            is_kernel: kind == abi::KERNEL,
            is_hip: unit.is_hip != 0,
            image: Arc::clone(&image),
            managed,
        });
    }
}

/// # Safety
///
/// The unit must be from `ol-nvcc`.
pub unsafe fn unregister(unit: &Unit) {
    // SAFETY: the caller vouches for the unit.
    for symbol in unsafe { symbols_of(unit) } {
        let host = symbol.host as usize;
        // These are dropped outside the table's lock, since the last one unloads the image.
        let _before = SYMBOLS.get(&host).map(|all| all.clone());
        SYMBOLS.remove_if_mut(&host, |_, all| {
            all.retain(|it| it.unit != (&raw const *unit).addr());
            all.is_empty()
        });
        kernel::forget(host);
    }
    let mut images = IMAGES.lock();
    if images.get(&(unit.image as usize)).is_some_and(|image| image.strong_count() == 0) {
        images.remove(&(unit.image as usize));
    }
}

pub fn symbol(host: usize) -> Option<Symbol> {
    SYMBOLS.get(&host)?.first().cloned()
}

pub fn kernel(host: usize) -> Result<Symbol> {
    symbol(host).filter(|symbol| symbol.is_kernel).ok_or_else(|| {
        failure!(cudaErrorInvalidDeviceFunction, "func is {host:#x}; expected a kernel")
    })
}

/// The address and size of the variable that host code names by `host`.
pub fn variable(host: usize, device: &Device) -> Result<(usize, usize)> {
    if let Some(size) = MANAGED_SIZES.get(&host) {
        return Ok((host, *size));
    }
    let symbol = symbol(host).filter(|symbol| !symbol.is_kernel).ok_or_else(|| {
        failure!(cudaErrorInvalidSymbol, "symbol is {host:#x}; expected a device variable itself")
    })?;
    symbol.find(device, Program::variable)
}

/// The address of the managed variable that `host` stands for.
pub fn managed_address(host: usize) -> Result<usize> {
    let known = || SYMBOLS.get(&host)?.first()?.managed.as_ref()?.address.get().copied();
    if let Some(address) = known() {
        return Ok(address);
    }
    runtime::check_process()?;
    if let Some(symbol) = symbol(host) {
        symbol.image.program(runtime::current()?)?;
    }
    known().ok_or_else(|| failure!(cudaErrorInvalidSymbol, "its file's code has been unloaded"))
}

impl Symbol {
    /// Looks it up in its image on a device.
    pub fn find<T>(
        &self,
        device: &Device,
        look: fn(Program, &CStr) -> offload_client::Result<T>,
    ) -> Result<T> {
        let program = self.image.program(device)?;
        Ok(by_either_name(self.name, "", |name| look(program, name))?)
    }

    /// A tenth of the `__CUDA_ARCH__` that its code for a device has, unless that is HIP.
    pub fn compiled_arch(&self, device: &Device) -> Result<Option<c_int>> {
        let program = self.image.program(device)?;
        let mut arch = abi::DEFAULT_ARCH;
        match program.variable(abi::ARCH) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            found => {
                // SAFETY: both ranges hold a 32-bit integer.
                unsafe { Queue::NONE.copy((&raw mut arch).addr(), found?.0, size_of::<u32>()) }?
            }
        }
        Ok((!self.is_hip).then_some(arch as c_int))
    }

    pub fn name(&self) -> &'static CStr {
        self.name
    }
}

/// A static symbol keeps its file's mark only if another file has one of the same name.
fn by_either_name<T>(
    name: &CStr,
    prefix: &str,
    look: impl Fn(&CStr) -> offload_client::Result<T>,
) -> offload_client::Result<T> {
    let name = name.to_string_lossy();
    let look = |name| look(&CString::new(format!("{prefix}{name}")).unwrap_or_default());
    match (look(&*name), abi::unmarked(&name)) {
        (Err(error), Some(plain)) if error.kind() == ErrorKind::NotFound => look(plain),
        (outcome, _) => outcome,
    }
}

impl Image {
    pub fn bytes(&self) -> &[u8] {
        self.bytes
    }

    /// Whether it was built with `--check`.
    pub fn is_checked(&self) -> bool {
        cpu::select(self.bytes).and_then(cpu::parse).is_ok_and(|it| it.checks != Checks::Nothing)
    }

    fn program(&self, device: &Device) -> Result<Program> {
        if let Some(&program) = self.programs.lock().get(&device.ordinal) {
            return Ok(program);
        }
        // SAFETY: the image is the program's own code.
        let program = unsafe { device.handle.load(self.bytes) }?;
        let managed = self.managed.lock().clone();
        let bound = managed.iter().try_for_each(|variable| variable.bind(program, device));
        let kept = bound.map(|()| *self.programs.lock().entry(device.ordinal).or_insert(program));
        // Another thread may have been quicker.
        if !kept.as_ref().is_ok_and(|&kept| kept == program) {
            let _ = program.destroy();
        }
        kept
    }

    pub fn unload(&self, device: &Device) {
        let program = self.programs.lock().remove(&device.ordinal);
        let _ = program.map(Program::destroy);
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        self.programs.get_mut().values().for_each(|program| _ = program.destroy());
    }
}

impl Managed {
    /// Tells a new program where the variable is. The first program gives it its value.
    fn bind(&self, program: Program, device: &Device) -> Result {
        let find = |prefix| by_either_name(self.name, prefix, |name| program.variable(name));
        let ((value, size), (pointer, _)) = (find("")?, find(abi::MANAGED_PREFIX)?);
        if self.address.get().is_none() {
            // A CPU can reach a GPU's managed memory but not the reverse, and GPUs come first.
            let owner = runtime::devices()?[0].handle;
            let address = owner.allocate(OL_ALLOC_TYPE_MANAGED, size.max(1), 1)?;
            // SAFETY: both ranges have that size, and nobody else knows them yet.
            let copied = unsafe { Queue::NONE.copy(address, value, size) };
            MANAGED_SIZES.insert(address, size);
            if copied.is_err() || self.address.set(address).is_err() {
                release_managed(address);
            }
            copied?;
        }
        let address = self.address.wait();
        require!(
            device.handle.reaches(*address, size.max(1)),
            cudaErrorNotSupported,
            "device {} cannot reach the managed variable {:?}, which device 0 holds",
            device.ordinal,
            self.name
        );
        // SAFETY: both ranges hold an address.
        Ok(unsafe { Queue::NONE.copy(pointer, (&raw const *address).addr(), size_of::<usize>()) }?)
    }
}

fn release_managed(address: usize) {
    MANAGED_SIZES.remove(&address);
    let _ = offload_client::free(address);
}

impl Drop for Managed {
    fn drop(&mut self) {
        self.address.take().into_iter().for_each(release_managed);
    }
}
