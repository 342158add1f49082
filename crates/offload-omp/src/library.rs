//! The offload code of one executable or shared object, as it registered itself.
//!
//! One thread may `dlclose` it while another is loading it onto a device. So the images are behind
//! a lock, and all else that loading needs is copied.

use crate::abi::{self, Descriptor, Entry};
use crate::loader::Object;
use crate::report::{Result, error};
use crate::{image, ol};
use offload_sync::{Rank, RwLock};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::sync::Arc;

pub struct Library {
    /// The address of its descriptor.
    pub id: usize,
    /// `None` if the descriptor was made at run time.
    pub object: Option<Object>,
    /// `None` once it has unregistered. `'static` means until then.
    images: RwLock<Option<Vec<&'static [u8]>>>,
    /// The name of each kernel, by the token that launches pass. A name is only read while its
    /// region runs, which keeps the library loaded.
    pub kernels: Arc<BTreeMap<usize, &'static CStr>>,
    pub variables: Arc<[Variable]>,
    /// The bits of its `requires` directives.
    pub requirements: u64,
}

/// A variable of the images, and what it stands for on the host.
pub struct Variable {
    pub role: Role,
    pub host: usize,
    pub size: usize,
    pub name: CString,
}

pub enum Role {
    Data,
    /// A pointer that stands in for a variable, with its value on the host.
    Reference(usize),
    /// A cell with the address of the device's function.
    IndirectFunction,
    /// A cell with the address of the device's virtual table. These are the host's slots.
    VirtualTable(Vec<usize>),
}

impl Library {
    /// # Safety
    ///
    /// What the descriptor points to must stay valid until [`Self::retire`].
    pub unsafe fn read(descriptor: &Descriptor) -> Result<Self> {
        let length = descriptor.entries_end as usize - descriptor.entries as usize;
        // SAFETY: the caller vouches for both arrays.
        let (images, entries) = unsafe {
            let images = abi::array(descriptor.images, descriptor.image_count);
            (images, abi::array(descriptor.entries, length / size_of::<Entry>()))
        };
        // An older entry is shorter, and starts with an address.
        let is_current = |entry: &Entry| (entry.reserved, entry.version) == (0, Entry::VERSION);
        if !length.is_multiple_of(size_of::<Entry>()) || !entries.iter().all(is_current) {
            return Err(error!(
                "its table of regions and variables is not laid out as LLVM 22's, as happens with \
                 clang or flang 19 and older; build it again with version 22, or set \
                 OMP_TARGET_OFFLOAD=disabled to run it on the host"
            ));
        }
        // SAFETY: the caller vouches for each image.
        let bytes = |it: &abi::Image| unsafe { abi::array(it.start, it.end.offset_from(it.start)) };
        let (mut kernels, mut variables, mut requirements) = (BTreeMap::new(), Vec::new(), 0);
        for &Entry { language, flags, host, name, size, data, .. } in entries {
            if language == Entry::OPENMP && flags & Entry::REQUIRES != 0 {
                requirements |= data;
            } else if language == Entry::OPENMP && host != 0 && !name.is_null() {
                // SAFETY: and for each name, and the host's object of each entry.
                let (name, words) = unsafe {
                    (CStr::from_ptr(name), || abi::array(host as *const usize, size / 8).to_vec())
                };
                let role = match size {
                    _ if flags & Entry::INDIRECT != 0 => Role::IndirectFunction,
                    _ if flags & Entry::VIRTUAL_TABLE != 0 => Role::VirtualTable(words()),
                    0 => {
                        kernels.insert(host, name);
                        continue;
                    }
                    8 if name.to_bytes().ends_with(b"_decl_tgt_ref_ptr") => {
                        Role::Reference(words()[0])
                    }
                    _ => Role::Data,
                };
                variables.push(Variable { role, host, size, name: name.into() });
            }
        }
        let id = descriptor as *const _ as usize;
        Ok(Self {
            id,
            object: Object::containing(id),
            images: RwLock::new(Rank::Table, Some(images.iter().map(bytes).collect())),
            kernels: Arc::new(kernels),
            variables: variables.into(),
            requirements,
        })
    }

    pub fn is_executable(&self) -> bool {
        self.object.is_some_and(Object::is_executable)
    }

    pub fn variable(&self, name: &[u8]) -> Option<&Variable> {
        self.variables.iter().find(|it| it.name.to_bytes() == name)
    }

    /// A copy with a lock of its own, for the child of a `fork`.
    pub fn inherit(&self) -> Self {
        Self {
            images: RwLock::new(Rank::Table, self.images.read().clone()),
            kernels: Arc::clone(&self.kernels),
            variables: Arc::clone(&self.variables),
            ..*self
        }
    }

    pub fn retire(&self) {
        *self.images.write() = None;
    }

    pub fn is_retired(&self) -> bool {
        self.images.read().is_none()
    }

    /// Lends the first image that fits a device. `read` must not take the loader's lock.
    pub fn with_image_for<R>(
        &self,
        device: ol::Device,
        read: impl FnOnce(&[u8]) -> R,
    ) -> Option<R> {
        self.images
            .read()
            .iter()
            .flatten()
            .copied()
            .find(|it| device.accepts(it) == Ok(true) && !image::needs_compiling(it, device))
            .map(read)
    }

    pub fn fits(&self, device: ol::Device) -> bool {
        self.with_image_for(device, |_| ()).is_some()
    }

    /// Says what its images are, for the message of a device that can run none of them.
    pub fn contents(&self) -> String {
        let images: Vec<_> =
            self.images.read().iter().flatten().map(|it| offload_image::inventory(it)).collect();
        if images.is_empty() { "no image".into() } else { images.join(", and ") }
    }
}
