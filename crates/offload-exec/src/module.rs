//! Turns the bytes of an image into a loaded library with globals of its own.

use offload_image::cpu;
use offload_kernel_abi::{Checks, Isa, Manifest, Role, TABLE_SYMBOL, Table};

use crate::library::{LoadedLibrary, extent_around};
use crate::{Checking, Kernel, LoadError, services};

/// Which of an image's code to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoadOptions {
    /// The best instruction set to use, if the machine has it.
    pub isa: Isa,
    /// Whether to ignore all vector code.
    pub force_reference: bool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self { isa: Isa::detect(), force_reference: false }
    }
}

/// A global variable of a loaded image.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its symbol name.
    pub name: String,
    /// Where it is, for as long as its [`Module`] lives.
    pub address: usize,
    /// Its size in bytes.
    pub size: usize,
    /// False for a constant, which lies in read-only memory.
    pub writable: bool,
}

/// A loaded image. Neither loading nor dropping it runs any of the user's code.
#[derive(Debug)]
pub struct Module {
    kernels: Vec<Kernel>,
    globals: Vec<Global>,
    constructor: Option<Kernel>,
    destructor: Option<Kernel>,
    _library: LoadedLibrary,
}

/// Checks that `image` is an intact CPU image, without loading it.
pub fn check(image: &[u8]) -> Result<(), LoadError> {
    parse(image).map(drop)
}

/// The CPU image, which may be one member of a bundle, and its manifest.
fn parse(image: &[u8]) -> Result<(&[u8], Manifest), LoadError> {
    let parsed = cpu::select(image).and_then(|image| Ok((image, cpu::parse(image)?)));
    parsed.map_err(|error| LoadError::InvalidImage(error.to_string()))
}

impl Module {
    /// Loads a fresh copy of `image`, leaving no file.
    pub fn load(image: &[u8], options: LoadOptions) -> Result<Self, LoadError> {
        Self::load_checked(image, options, || Ok(Checking::default()))
    }

    /// The same. If the image was built with `--check`, it runs under `checking`.
    pub fn load_checked(
        image: &[u8],
        options: LoadOptions,
        checking: impl FnOnce() -> Result<Checking, LoadError>,
    ) -> Result<Self, LoadError> {
        let (image, manifest) = parse(image)?;
        let checking = (manifest.checks != Checks::Nothing).then(checking).transpose()?;
        // SAFETY: the checksum shows that olcc wrote this library, and those have no initialisers.
        let library = unsafe { LoadedLibrary::open(image, LoadError::OutOfResources) }?;
        let table = library.address_of::<Table>(TABLE_SYMBOL).ok_or_else(|| {
            LoadError::InvalidImage(format!("the image does not export {TABLE_SYMBOL}"))
        })?;
        // SAFETY: an image with a valid manifest has a writable table of this length, and no
        // other thread knows of this copy yet.
        let addresses = unsafe {
            (*table).services = &services::SERVICES;
            let first = (&raw const (*table).addresses).cast::<usize>();
            std::slice::from_raw_parts(first, manifest.address_count as usize)
        };

        if let Some(Checking { checker, .. }) = &checking {
            checker.add_image(extent_around(table as usize));
            if manifest.checks == Checks::Program {
                checker.guard_device_memory();
            }
        }

        let isa = (!options.force_reference).then(|| options.isa.min(Isa::detect()));
        let with_role = |role| {
            let infos = manifest.kernels.iter().filter(move |info| info.role == role);
            infos.map(|info| Kernel::new(info, &manifest, addresses, isa, checking.clone()))
        };
        let globals = manifest.globals.iter().map(|global| Global {
            name: global.name.clone(),
            address: addresses[global.address as usize],
            size: global.size as usize,
            writable: global.writable,
        });
        Ok(Self {
            kernels: with_role(Role::Kernel).collect(),
            globals: globals.collect(),
            constructor: with_role(Role::Constructor).next(),
            destructor: with_role(Role::Destructor).next(),
            _library: library,
        })
    }

    /// The kernels that the user wrote.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The variables with external linkage.
    pub fn globals(&self) -> &[Global] {
        &self.globals
    }

    /// The kernel to launch with one thread before any other.
    pub fn constructor(&self) -> Option<&Kernel> {
        self.constructor.as_ref()
    }

    /// The kernel to launch with one thread after all others.
    pub fn destructor(&self) -> Option<&Kernel> {
        self.destructor.as_ref()
    }
}
