//! Binds what a CPU image imports from another shared object to that object's image.
//!
//! Left to the loader, a `declare target` variable or function would bind to the host's version.
//! Libraries register after those that they depend on, so the other image is loaded already.

use super::{Loaded, Module};
use crate::device::Device;
use crate::library::Library;
use crate::loader::{self, Object};
use crate::ol;
use crate::report::{Result, error};
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

impl Device {
    /// Every image that uses a `link` variable has a pointer to it, and a map attaches only the
    /// first image's. This copies those to the rest. Kernels never write them.
    #[inline]
    pub fn update_mirrors(&self) -> Result {
        if !self.modules.has_mirrors.load(Relaxed) {
            return Ok(());
        }
        let images: Vec<_> =
            self.modules.list.read().iter().filter_map(|it| it.loaded.clone()).collect();
        for &[host, mirror] in images.iter().flat_map(|it| &it.mirrors) {
            if let Some(first) = self.mapped_address(host) {
                // SAFETY: both are pointers in loaded images.
                unsafe {
                    ol::copy(self.own_pointer(mirror), self.own_pointer(first), size_of::<usize>())
                }?;
            }
        }
        Ok(())
    }

    /// The image on this device that defines `name`, if the host's code gets it from that image's
    /// library too. `libraries` are all that have registered.
    pub(super) fn definer_of(
        &self,
        name: &[u8],
        libraries: &[Arc<Library>],
    ) -> Result<Option<Arc<Loaded>>> {
        let defines =
            |it: &&Module| it.loaded.as_ref().is_some_and(|it| it.exports.contains_key(name));
        let modules: Vec<_> = self.modules.list.read().iter().filter(defines).cloned().collect();
        let declares = |it: &&Arc<Library>| it.variable(name).is_some();
        if modules.is_empty() && !libraries.iter().any(|it| declares(&it)) {
            return Ok(None);
        }
        let text = CString::new(name).unwrap_or_default();
        // This finds nothing if the library was opened with `RTLD_LOCAL`.
        let on_host = loader::symbol(None, &text);
        let object = on_host.and_then(Object::containing);
        // A variable may have been moved into the executable.
        let is_hosts = |library: &Library| {
            on_host.is_none()
                || library.object == object
                || library.variable(name).map(|it| it.host) == on_host
        };
        let modules: Vec<_> = modules.into_iter().filter(|it| is_hosts(&it.library)).collect();
        match &modules[..] {
            [only] => Ok(only.loaded.clone()),
            [] if !libraries.iter().filter(declares).any(|it| is_hosts(it)) => Ok(None),
            [] => Err(error!(
                "it uses the declare target variable {text:?} of a shared object whose image is not \
                 on this device; build that object for the same target, and link with it"
            )),
            _ => Err(error!(
                "it uses {text:?}, which the images of several shared objects define; give each \
                 definition a name of its own, or hidden visibility"
            )),
        }
    }
}
