//! A library's image on one device. It is loaded when the device is first used.

mod environment;
mod linking;

use crate::device::Device;
use crate::launch::{Code, Kernel};
use crate::library::{Library, Role, Variable};
use crate::report::{self, Error, Result, error, info};
use crate::runtime::{self, Runtime};
use crate::{image, ol, ompt};
use offload_sync::{Mutex, Rank, RwLock};
use std::collections::BTreeSet;
use std::ffi::CString;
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
    has_mirrors: AtomicBool,
}

impl Default for Modules {
    fn default() -> Self {
        Self {
            edition: AtomicU64::new(0),
            loading: Mutex::new(Rank::Symbols, ()),
            list: RwLock::new(Rank::Registrations, Vec::new()),
            has_indirect: AtomicBool::new(false),
            has_mirrors: AtomicBool::new(false),
        }
    }
}

impl Modules {
    pub fn save(&self) -> Vec<Module> {
        self.list.read().clone()
    }

    /// Takes over the parent's modules for those of the child's `libraries` that are left, and gives
    /// the host addresses of their variables.
    pub fn restore(&self, saved: &[Module], libraries: &[Arc<Library>]) -> BTreeSet<usize> {
        let inherit = |module: &Module| {
            let library = Arc::clone(libraries.iter().find(|it| it.id == module.library.id)?);
            Some(Module { library, loaded: module.loaded.clone(), is_inherited: true })
        };
        let mut list = self.list.write();
        list.extend(saved.iter().filter_map(inherit));
        let images = || list.iter().filter_map(|module| module.loaded.as_ref());
        self.has_indirect.store(images().any(|it| !it.indirect.is_empty()), Ordering::Relaxed);
        self.has_mirrors.store(images().any(|it| !it.mirrors.is_empty()), Ordering::Relaxed);
        images().flat_map(|it| it.variables.iter().copied()).collect()
    }
}

#[derive(Clone)]
pub struct Module {
    library: Arc<Library>,
    /// `None` if no image fits the device.
    loaded: Option<Arc<Loaded>>,
    /// Whether it was loaded before a `fork`, so that its program's handle is dead.
    is_inherited: bool,
}

/// Dropping it runs the image's destructors.
struct Loaded {
    id: u64,
    program: ol::Program,
    /// Empty unless it is clang's image for the CPU.
    exports: image::Exports,
    /// The images to which its imports are bound, which must outlive it.
    _definers: Vec<Arc<Loaded>>,
    has_rpc_client: bool,
    /// A variable of which it has a copy that is not the one in the data environment.
    duplicate: Option<CString>,
    /// The same for the pointers of `link` variables, as the host's address and the device's.
    mirrors: Vec<[usize; 2]>,
    imports: image::Imports,
    /// The host's and the device's address of each indirect function, sorted.
    indirect: Vec<[usize; 2]>,
    /// A copy of that on the device.
    indirect_table: Option<usize>,
    /// The host addresses of the variables that this image brought into the data environment.
    variables: Vec<usize>,
}

impl Drop for Loaded {
    fn drop(&mut self) {
        let freed = self.indirect_table.map_or(Ok(()), ol::free);
        if let Err(error) = self.program.destroy().and(freed) {
            report::print(format_args!("warning: an image cannot be unloaded: {error}"));
        }
    }
}

/// Adds the likely reason for the failure of an image that has a client for LLVM's RPC server.
///
/// No server fills that client in, so its mailboxes are null. A call to the host faults on its
/// first read of them, and an image that makes none runs as it would with a server.
#[cold]
pub fn with_rpc_hint(cause: Error, has_rpc_client: bool) -> Error {
    if !has_rpc_client {
        return cause;
    }
    error!(
        "{cause}; if the code calls the host, as printf, assert and Fortran's I/O can, it needs \
         LLVM's RPC server, which this library lacks"
    )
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
        for library in &libraries {
            if modules.list.read().iter().any(|module| Arc::ptr_eq(&module.library, library)) {
                continue;
            }
            let image =
                library.with_image_for(self.handle, |it| (it.to_vec(), it.as_ptr() as usize));
            let loaded = image.map(|(mut image, host)| {
                let loaded = self.open(library, &mut image, &libraries)?;
                news.push((host, image.len(), loaded.id));
                Ok(Arc::new(loaded))
            });
            let loaded = loaded.transpose().map_err(|cause: Error| {
                error!("device {} cannot load {}: {cause}", self.number, library.contents())
            })?;
            modules.list.write().push(Module {
                library: Arc::clone(library),
                loaded,
                is_inherited: false,
            });
            if library.is_retired() {
                self.unload(library);
            }
        }
        modules.edition.fetch_max(edition, Ordering::Release);
        drop(turn);
        news.into_iter().for_each(|(host, size, id)| ompt::loaded(self.number, host, size, id));
        Ok(())
    }

    fn open(
        &'static self,
        library: &Library,
        image: &mut [u8],
        libraries: &[Arc<Library>],
    ) -> Result<Loaded> {
        let mut imports = image::Imports::default();
        let (mut definers, mut mark) = (Vec::<Arc<Loaded>>::new(), None);
        if offload_image::plain::exports(image).is_some() {
            imports = image::imports(image);
            image::bind_imports(image, self.number as usize, |name| {
                let Some(definer) = self.definer_of(name, libraries)? else { return Ok(None) };
                let address = definer.exports[name];
                imports.include(definer.imports);
                definers.push(definer);
                Ok(Some(address))
            })?;
            mark = Some(image::Mark::put_on(image));
        }
        let has_rpc_client = !self.is_cpu() && image::has_rpc_client(image);
        let mut loaded = Loaded {
            id: ompt::new_id(),
            // SAFETY: the image is part of the program.
            program: unsafe { self.handle.load(image) }
                .map_err(|cause| with_rpc_hint(cause, has_rpc_client))?,
            exports: image::Exports::new(),
            _definers: definers,
            has_rpc_client,
            duplicate: None,
            mirrors: Vec::new(),
            imports,
            indirect: Vec::new(),
            indirect_table: None,
            variables: Vec::new(),
        };
        if let Some(mark) = mark {
            loaded.exports =
                mark.exports(image).ok_or_else(|| error!("the loader does not list it"))?;
        }
        let bound = library.variables.iter().try_for_each(|it| self.bind(&mut loaded, it, image));
        loaded.indirect.sort_unstable();
        self.modules.has_indirect.fetch_or(!loaded.indirect.is_empty(), Ordering::Relaxed);
        if let Err(error) = bound.and_then(|()| self.configure(&mut loaded)) {
            loaded.variables.iter().for_each(|&host| self.undeclare(host));
            return Err(error);
        }
        Ok(loaded)
    }

    /// Pairs a variable or an indirect function of the host with the image's.
    fn bind(&'static self, loaded: &mut Loaded, variable: &Variable, image: &[u8]) -> Result {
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
                } else if matches!(role, Role::Reference(_)) {
                    loaded.mirrors.push([host, address]);
                    self.modules.has_mirrors.store(true, Ordering::Relaxed);
                } else if self.mapped_address(host) != Some(address)
                    && !image::is_constant(image, name.to_bytes())
                {
                    loaded.duplicate = Some(name.clone());
                }
            }
        }
        Ok(())
    }

    /// Runs the destructors of a library's image, and forgets its variables.
    pub fn unload(&self, library: &Arc<Library>) {
        let mut list = self.modules.list.write();
        let found = list.iter().position(|module| Arc::ptr_eq(&module.library, library));
        let loaded = found.and_then(|at| list.remove(at).loaded);
        drop(list);
        if let Some(loaded) = loaded {
            ompt::unloaded(self.number, loaded.id);
            loaded.variables.iter().for_each(|&host| self.undeclare(host));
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
        let Some(loaded) = &module.loaded else {
            return Err(error!(
                "the region's library holds {}; expected an image for device {}, {}",
                module.library.contents(),
                self.number,
                self.handle.describe()
            ));
        };
        if let Some(variable) = &loaded.duplicate {
            return Err(error!(
                "the declare target variable {variable:?} is one object on the host, but the images \
                 of several shared objects each have a copy; define it in one of them, and declare \
                 it extern in the rest"
            ));
        }
        let (name, program, imports) =
            (module.library.kernels[&token], loaded.program, loaded.imports);
        if module.is_inherited {
            let address = loaded.exports.get(name.to_bytes()).ok_or_else(|| {
                error!("{name:?} was loaded before a fork; expected clang's image for the CPU")
            })?;
            return Ok(Some(Kernel {
                code: Code::Inherited(*address),
                name,
                imports,
                has_rpc_client: false,
            }));
        }
        let (is_function, has_rpc_client) = (!loaded.exports.is_empty(), loaded.has_rpc_client);
        drop(list);
        let code = match is_function {
            true => Code::Function(program.kernel(name)?),
            false => Code::grid(self, program, name)?,
        };
        Ok(Some(Kernel { code, name, imports, has_rpc_client }))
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
