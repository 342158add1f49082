//! The offload code of one executable or shared object, as it registered itself.

use crate::abi::{self, Descriptor, Entry};
use crate::ol;
use std::ffi::CStr;

pub struct Library {
    /// The address of its descriptor.
    pub id: usize,
    /// `'static` here means until it is unregistered.
    pub images: Vec<&'static [u8]>,
    pub symbols: Vec<Symbol>,
    /// The bits of its `requires` directives.
    pub requirements: u64,
}

/// Something of the host's that has a counterpart in each image.
pub struct Symbol {
    pub role: Role,
    pub host: usize,
    pub size: usize,
    pub name: &'static CStr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The host address is the token that launches pass.
    Kernel,
    Variable,
    /// The image's symbol is a cell with the address of the device's function.
    IndirectFunction,
    /// The image's symbol is a cell with the address of the device's table.
    VirtualTable,
}

impl Library {
    /// # Safety
    ///
    /// What the descriptor points to must stay valid for as long as the result is used.
    pub unsafe fn read(descriptor: &Descriptor) -> Self {
        let length = descriptor.entries_end as usize - descriptor.entries as usize;
        // SAFETY: the caller vouches for both arrays.
        let (images, entries) = unsafe {
            let images = abi::array(descriptor.images, descriptor.image_count);
            (images, abi::array(descriptor.entries, length / size_of::<Entry>()))
        };
        // SAFETY: and for each image.
        let bytes = |it: &abi::Image| unsafe { abi::array(it.start, it.end.offset_from(it.start)) };
        let mut library = Self {
            id: descriptor as *const _ as usize,
            images: images.iter().map(bytes).collect(),
            symbols: Vec::new(),
            requirements: 0,
        };
        for entry in entries.iter().filter(|entry| entry.language == Entry::OPENMP) {
            let role = match entry.flags {
                flags if flags & Entry::REQUIRES != 0 => {
                    library.requirements |= entry.data;
                    continue;
                }
                _ if entry.host == 0 || entry.name.is_null() => continue,
                flags if flags & Entry::INDIRECT != 0 => Role::IndirectFunction,
                flags if flags & Entry::VIRTUAL_TABLE != 0 => Role::VirtualTable,
                _ if entry.size == 0 => Role::Kernel,
                _ => Role::Variable,
            };
            // SAFETY: and for each name.
            let name = unsafe { CStr::from_ptr(entry.name) };
            library.symbols.push(Symbol { role, host: entry.host, size: entry.size, name });
        }
        library
    }

    pub fn image_for(&self, device: ol::Device) -> Option<&'static [u8]> {
        self.images.iter().copied().find(|image| device.fits(image))
    }

    /// Says what its images are, for the message of a device that can run none of them.
    pub fn contents(&self) -> String {
        let images: Vec<_> = self.images.iter().map(|it| offload_image::inventory(it)).collect();
        if images.is_empty() { "no image".into() } else { images.join(", and ") }
    }
}
