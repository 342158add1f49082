//! A library's image on one device. It is loaded when the device is first used.

use crate::device::Device;
use crate::launch::Kernel;
use crate::library::{Library, Role, Variable};
use crate::report::{self, Error, Result, error, info, setting};
use crate::runtime::{self, Runtime};
use crate::{image, ol, ompt};
use offload_sync::{Mutex, Rank, RwLock};
use offload_sys::OL_PLATFORM_BACKEND_AMDGPU;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

const WORD: usize = size_of::<usize>();

pub struct Modules {
    /// The [`runtime::edition`] whose libraries have all been loaded.
    edition: AtomicU64,
    /// Held while an image's constructors run.
    loading: Mutex<()>,
    list: RwLock<Vec<Module>>,
    has_indirect: AtomicBool,
}

impl Default for Modules {
    fn default() -> Self {
        Self {
            edition: AtomicU64::new(0),
            loading: Mutex::new(Rank::Symbols, ()),
            list: RwLock::new(Rank::Registrations, Vec::new()),
            has_indirect: AtomicBool::new(false),
        }
    }
}

struct Module {
    library: Arc<Library>,
    /// `None` if no image fits the device.
    loaded: Option<Loaded>,
}

struct Loaded {
    id: u64,
    program: ol::Program,
    imports: image::Imports,
    /// The kernels that use none of them.
    self_contained: BTreeSet<Vec<u8>>,
    /// The host's and the device's address of each indirect function, sorted.
    indirect: Vec<[usize; 2]>,
    /// A copy of that on the device.
    indirect_table: Option<usize>,
    /// The host addresses of the variables that this image brought into the data environment.
    variables: Vec<usize>,
}

/// Lets a `dlopen` on another thread finish. Its library has registered already, and a constructor
/// with a region would wait for our turn to load, while that turn waits for the loader's lock.
fn wait_for_loader() {
    // SAFETY: the output is plain data, and the address is not followed.
    unsafe { libc::dladdr(wait_for_loader as *const _, &mut std::mem::zeroed()) };
}

impl Device {
    /// Loads the libraries that have registered since the last call.
    #[inline]
    pub fn load(&'static self, runtime: &Runtime) -> Result {
        if self.modules.edition.load(Ordering::Acquire) == runtime::edition() {
            return Ok(());
        }
        self.load_new(runtime)
    }

    #[cold]
    fn load_new(&'static self, runtime: &Runtime) -> Result {
        // In the child of a `fork`, no library's constructor has done this.
        runtime.start();
        let (modules, mut news) = (&self.modules, Vec::new());
        let (edition, libraries) = (runtime::edition(), runtime.libraries());
        wait_for_loader();
        let turn = modules.loading.lock();
        for library in libraries {
            if modules.list.read().iter().any(|module| Arc::ptr_eq(&module.library, &library)) {
                continue;
            }
            let image =
                library.with_image_for(self.handle, |it| (it.to_vec(), it.as_ptr() as usize));
            let loaded = image.map(|(mut image, host)| {
                let loaded = self.open(&library, &mut image)?;
                news.push((host, image.len(), loaded.id));
                Ok(loaded)
            });
            let loaded = loaded.transpose().map_err(|cause: Error| {
                error!("device {} cannot load {}: {cause}", self.number, library.contents())
            })?;
            modules.list.write().push(Module { library: Arc::clone(&library), loaded });
            if library.is_retired() {
                self.unload(&library);
            }
        }
        modules.edition.fetch_max(edition, Ordering::Release);
        drop(turn);
        news.into_iter().for_each(|(host, size, id)| ompt::loaded(self.number, host, size, id));
        Ok(())
    }

    fn open(&'static self, library: &Library, image: &mut [u8]) -> Result<Loaded> {
        if image::needs_rpc(image) {
            return Err(error!(
                "it has the symbol __llvm_rpc_client, so it needs LLVM's RPC server, which this \
                 library lacks; expected regions with no printf or other call to the host"
            ));
        }
        let (mut imports, mut self_contained) = Default::default();
        if self.is_cpu() {
            (imports, self_contained) =
                (image::imports(image), image::self_contained_kernels(image));
            image::bind_to_device(image, self.number as usize);
        }
        let mut loaded = Loaded {
            id: ompt::new_id(),
            program: self.handle.load(image)?,
            imports,
            self_contained,
            indirect: Vec::new(),
            indirect_table: None,
            variables: Vec::new(),
        };
        let bound = library.variables.iter().try_for_each(|it| self.bind(&mut loaded, it));
        match bound.and_then(|()| self.configure(&mut loaded)) {
            Ok(()) => Ok(loaded),
            Err(error) => {
                self.close(loaded);
                Err(error)
            }
        }
    }

    /// Pairs a variable or an indirect function of the host with the image's.
    fn bind(&'static self, loaded: &mut Loaded, variable: &Variable) -> Result {
        let &Variable { ref role, host, size, ref name } = variable;
        let Ok((address, device_size)) = loaded.program.variable(name) else {
            info!(Missing, self, "the image has no variable {name:?}");
            return Ok(());
        };
        match *role {
            Role::IndirectFunction => loaded.indirect.push([host, self.read::<1>(address)?[0]]),
            Role::VirtualTable(ref slots) => {
                let [table] = self.read(address)?;
                for (index, &function) in slots.iter().enumerate() {
                    // A table that the image does not export cannot be read, or called through.
                    if let Ok([counterpart @ (1..)]) = self.read(table + index * WORD) {
                        loaded.indirect.push([function, counterpart]);
                    }
                }
            }
            _ if device_size < size => {
                return Err(error!(
                    "{name:?} has {device_size} bytes there, and {size} on the host"
                ));
            }
            Role::Data | Role::Reference(_) => {
                if let (&Role::Reference(original), true) = (role, runtime::memory_is_unified()) {
                    self.write(address, &[original])?;
                }
                if self.declare(host, size, address, name) {
                    loaded.variables.push(host);
                }
            }
        }
        Ok(())
    }

    /// Fills in the record from which LLVM's device runtime learns about its device.
    fn configure(&self, loaded: &mut Loaded) -> Result {
        #[repr(C)]
        struct Environment {
            debug: u32,
            device_count: u32,
            device_number: u32,
            dynamic_shared_bytes: u32,
            clock_hz: u64,
            indirect_table: usize,
            indirect_count: usize,
            hardware_parallelism: u64,
        }
        loaded.indirect.sort_unstable();
        self.modules.has_indirect.fetch_or(!loaded.indirect.is_empty(), Ordering::Relaxed);
        let Ok((address, _)) = loaded.program.variable(c"__omp_rtl_device_environment") else {
            return Ok(());
        };
        if !loaded.indirect.is_empty() {
            let table = self.pool.allocate(size_of_val(&*loaded.indirect))?;
            loaded.indirect_table = Some(table);
            self.write(table, &loaded.indirect)?;
        }
        let is_amd = self.backend == OL_PLATFORM_BACKEND_AMDGPU;
        let environment = Environment {
            debug: setting("LIBOMPTARGET_DEVICE_RTL_DEBUG").unwrap_or(0) as u32,
            device_count: runtime::runtime().device_count() as u32,
            device_number: self.number as u32,
            dynamic_shared_bytes: self.limits.dynamic_shared_bytes,
            clock_hz: if is_amd { 100_000_000 } else { 1_000_000_000 },
            indirect_table: loaded.indirect_table.unwrap_or(0),
            indirect_count: loaded.indirect.len(),
            hardware_parallelism: self.limits.resident_warps(),
        };
        self.write(address, &[environment])
    }

    fn close(&self, loaded: Loaded) {
        loaded.variables.iter().for_each(|&host| self.undeclare(host));
        let freed = loaded.indirect_table.map_or(Ok(()), ol::free);
        if let Err(error) = loaded.program.destroy().and(freed) {
            report::print(format_args!("warning: device {}: {error}", self.number));
        }
    }

    /// Runs the destructors of a library's image, and forgets its variables.
    pub fn unload(&self, library: &Arc<Library>) {
        let mut list = self.modules.list.write();
        let found = list.iter().position(|module| Arc::ptr_eq(&module.library, library));
        let loaded = found.and_then(|at| list.remove(at).loaded);
        drop(list);
        if let Some(loaded) = loaded {
            ompt::unloaded(self.number, loaded.id);
            self.close(loaded);
        }
    }

    /// The kernel of a region, or `None` if no registered library has that token.
    pub fn find_kernel(&self, token: usize) -> Result<Option<Kernel>> {
        let list = self.modules.list.read();
        let mut owners = list.iter().filter(|module| module.library.kernels.contains_key(&token));
        // A region in an inline function has one token, but is in each library that uses it.
        let Some(module) = owners.clone().find(|it| it.loaded.is_some()).or(owners.next()) else {
            return Ok(None);
        };
        let Some(Loaded { program, imports, ref self_contained, .. }) = module.loaded else {
            return Err(error!(
                "the region's library holds {}; expected an image for device {}, {}",
                module.library.contents(),
                self.number,
                self.handle.describe()
            ));
        };
        let name = module.library.kernels[&token];
        let imports =
            if self_contained.contains(name.to_bytes()) { Default::default() } else { imports };
        drop(list);
        Kernel::open(self, program, name, imports).map(Some)
    }

    /// The device's version of the `indirect` function at `host`.
    #[inline]
    pub fn indirect_function(&self, host: usize) -> Option<usize> {
        self.modules.has_indirect.load(Ordering::Relaxed).then_some(())?;
        self.modules.list.read().iter().find_map(|module| {
            let pairs = &module.loaded.as_ref()?.indirect;
            Some(pairs[pairs.binary_search_by_key(&host, |pair| pair[0]).ok()?][1])
        })
    }
}
