//! Finding a region's kernel.

use super::grid::{Configuration, Mode};
use crate::device::Device;
use crate::image::Imports;
use crate::report::{Result, error};
use crate::{ol, runtime};
use offload_sys::OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE;
use std::cell::Cell;
use std::ffi::{CStr, CString};

/// How many kernels a thread remembers. A prime, since tokens lie at regular distances.
const REMEMBERED: usize = 31;

#[derive(Clone, Copy)]
pub struct Kernel {
    pub code: Code,
    pub name: &'static CStr,
    pub imports: Imports,
    /// Whether its image has a client for LLVM's RPC server.
    pub has_rpc_client: bool,
}

#[derive(Clone, Copy)]
pub enum Code {
    /// A function of clang's image for the CPU. It is called once, and starts its own threads.
    Function(ol::Symbol),
    /// The address of such a function that was loaded before a `fork`.
    Inherited(usize),
    /// A kernel that runs on a grid of threads.
    Grid {
        symbol: ol::Symbol,
        configuration: Configuration,
        /// The size of the buffer through which its teams reduce. Zero if it has none.
        reduction_bytes: usize,
    },
}

impl Code {
    pub fn reduction_bytes(&self) -> usize {
        if let Self::Grid { reduction_bytes, .. } = *self { reduction_bytes } else { 0 }
    }

    pub fn grid(device: &Device, program: ol::Program, name: &CStr) -> Result<Self> {
        let symbol = program.kernel(name)?;
        let environment = CString::new([name.to_bytes(), b"_kernel_environment"].concat());
        let words = match program.variable(&environment.unwrap_or_default()) {
            Ok((address, _)) => device.read::<4>(address)?,
            Err(_) => [0; 4],
        };
        // After three bytes come `int`s, in which -1 means that nothing is known.
        let field = |at: usize| ((words[at / 2] >> (at % 2 * 32)) as i32).max(0) as u32;
        let mode = match (words[0] >> 16) as u8 {
            0 => Mode::Bare,
            1 => Mode::Generic,
            2 => Mode::Spmd,
            3 => Mode::GenericSpmd,
            6 => Mode::NoLoop,
            mode => return Err(error!("{name:?} has the unknown execution mode {mode}")),
        };
        let group_limit =
            symbol.property(OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE).unwrap_or(u32::MAX);
        let or_any = |limit: u32| if limit == 0 { u32::MAX } else { limit };
        let configuration = Configuration {
            mode,
            min_threads: field(1),
            max_threads: or_any(field(2)).min(group_limit),
            max_teams: or_any(field(4)),
        };
        let reduction_bytes = field(5) as usize * field(6) as usize;
        Ok(Self::Grid { symbol, configuration, reduction_bytes })
    }
}

impl Device {
    /// As [`Self::find_kernel`], but a thread that comes back takes no lock.
    #[inline]
    pub fn kernel(&self, token: usize) -> Result<Option<Kernel>> {
        type Key = (usize, i32, u64);
        thread_local! {
            static RECENT: [Cell<Option<(Key, Kernel)>>; REMEMBERED] =
                const { [const { Cell::new(None) }; REMEMBERED] };
        }
        let key = (token, self.number, runtime::edition());
        RECENT.with(|recent| {
            let slot = &recent[token.wrapping_add(self.number as usize * 7) % REMEMBERED];
            match slot.get() {
                Some((known, kernel)) if known == key => Ok(Some(kernel)),
                _ => self.find_kernel(token).inspect(|found| slot.set(found.map(|it| (key, it)))),
            }
        })
    }
}
