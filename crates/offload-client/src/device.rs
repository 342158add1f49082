//! Finding devices, and asking about them.

use crate::{Device, Platform, Pod, Result, address, check, info, output};
use offload_sys::*;
use std::ffi::c_void;

impl Device {
    /// Every device but the host.
    pub fn all() -> Result<Vec<Self>> {
        unsafe extern "C" fn push(device: ol_device_handle_t, list: *mut c_void) -> bool {
            // SAFETY: `all` passes its vector.
            unsafe { &mut *list.cast::<Vec<Device>>() }.push(Device(device as usize));
            true
        }
        let mut list = Vec::<Self>::new();
        // SAFETY: the callback and its data match.
        check(unsafe { olIterateDevices(Some(push), (&raw mut list).cast()) })?;
        let host = Self::host()?;
        list.retain(|&device| device != host);
        Ok(list)
    }

    /// The device that stands for the process's own memory.
    pub fn host() -> Result<Self> {
        // SAFETY: the call writes the handle.
        address(|to| unsafe { olxGetHostDevice(to) }).map(Self)
    }

    /// A property of a fixed size.
    pub fn property<T: Pod>(self, name: ol_device_info_t) -> Result<T> {
        info(olGetDeviceInfo, self.raw(), name)
    }

    /// A property that is a string.
    pub fn text(self, name: ol_device_info_t) -> Result<String> {
        // SAFETY: the call writes the size.
        let size = output(|to| unsafe { olGetDeviceInfoSize(self.raw(), name, to) })?;
        let mut bytes = vec![0u8; size];
        // SAFETY: the vector has `size` bytes.
        check(unsafe { olGetDeviceInfo(self.raw(), name, size, bytes.as_mut_ptr().cast()) })?;
        bytes.pop();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Its name and architecture, for a message.
    pub fn describe(self) -> String {
        let text = |name| self.text(name).unwrap_or_default();
        format!("{} ({})", text(OL_DEVICE_INFO_NAME), text(OLX_DEVICE_INFO_ARCHITECTURE))
    }

    /// The platform that it belongs to.
    pub fn platform(self) -> Result<Platform> {
        self.property(OL_DEVICE_INFO_PLATFORM).map(Platform)
    }

    /// The backend of that platform.
    pub fn backend(self) -> Result<ol_platform_backend_t> {
        info(olGetPlatformInfo, self.platform()?.raw(), OL_PLATFORM_INFO_BACKEND)
            .map(ol_platform_backend_t)
    }

    /// Waits for the work in all its queues.
    pub fn wait(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olxSyncDevice(self.raw()) })
    }

    /// The first failure of its work since the last call, and the text for that.
    pub fn take_failure(self) -> Result<Option<(olx_failure_kind_t, String)>> {
        let (mut kind, mut record) = (OLX_FAILURE_KIND_NONE, std::ptr::null());
        // SAFETY: the call writes both answers.
        check(unsafe { olxTakeDeviceFailure(self.raw(), &mut kind, &mut record) })?;
        Ok(check(record).err().map(|failure| {
            let text = failure.to_string();
            (kind, text.split_once(": ").map_or(&*text, |(_call, rest)| rest).to_owned())
        }))
    }

    /// Makes a limit at least so large, and gives it.
    pub fn raise_limit(self, limit: olx_device_limit_t, bytes: usize) -> Result<usize> {
        // SAFETY: the call writes the size.
        output(|to| unsafe { olxRaiseDeviceLimit(self.raw(), limit, bytes, to) })
    }

    /// Whether its kernels can be given access to the memory of `peer`.
    pub fn can_access(self, peer: Self) -> Result<bool> {
        // SAFETY: the call writes the answer.
        output(|to| unsafe { olxCanAccessPeer(self.raw(), peer.raw(), to) })
    }

    /// Gives them that access.
    pub fn enable_access(self, peer: Self) -> Result {
        // SAFETY: the handles are looked up.
        check(unsafe { olxEnablePeerAccess(self.raw(), peer.raw()) })
    }

    /// The driver's handles for the device and for its context.
    pub fn native(self) -> Result<(usize, usize)> {
        let mut context = std::ptr::null_mut();
        // SAFETY: the call writes both handles.
        output(|to| unsafe { olxGetDeviceNativeHandle(self.raw(), to, &mut context) })
            .map(|device| (device as usize, context as usize))
    }
}
