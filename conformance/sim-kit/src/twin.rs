//! A simulator cannot run a GPU's machine code. For results it runs the CPU image of the same bundle, the *twin*.

use crate::caller::{BUNDLE_MAGIC, callers_bundles};
use offload_exec::{Fault, Kernel, Launch, Progress, Workspace};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

/// The latest different bundles that have been offered, newest first.
static OFFERS: Mutex<VecDeque<Vec<u8>>> = Mutex::new(VecDeque::new());
const KEPT_OFFERS: usize = 256;

/// Shows a bundle, for a test that takes an image out of it and loads that alone.
pub fn offer(bundle: &[u8]) {
    let mut offers = OFFERS.lock().unwrap();
    offers.retain(|earlier| earlier != bundle);
    offers.push_front(bundle.to_vec());
    offers.truncate(KEPT_OFFERS);
}

/// The twin of an image that is being loaded.
pub fn find(gpu_image: &[u8]) -> Option<Vec<u8>> {
    find_beside(gpu_image, |member| offload_exec::check(member).is_ok())
}

/// The next member that is `wanted`, in the bundle from which an image is being loaded.
pub fn find_beside(gpu_image: &[u8], wanted: fn(&[u8]) -> bool) -> Option<Vec<u8>> {
    let look = |bundle: &[u8]| {
        let members = members(bundle)?;
        let (before, after) =
            members.split_at(members.iter().position(|it| it.starts_with(gpu_image))?);
        after.iter().chain(before).find(|member| wanted(member)).map(|member| member.to_vec())
    };
    let offered = || OFFERS.lock().unwrap().iter().find_map(|bundle| look(bundle));
    callers_bundles().find_map(|bundle| look(&bundle)).or_else(offered)
}

fn members(mut bundle: &[u8]) -> Option<Vec<&[u8]>> {
    let mut members = Vec::new();
    while bundle.starts_with(BUNDLE_MAGIC) {
        let entry = number(bundle, 16, 8)?;
        let member = bundle.get(number(bundle, entry + 24, 8)?..)?;
        members.push(member.get(..number(bundle, entry + 32, 8)?)?);
        bundle = bundle.get(number(bundle, 8, 8)?.max(1)..)?;
    }
    Some(members)
}

/// A little-endian number of `size` bytes.
pub fn number(bytes: &[u8], offset: usize, size: usize) -> Option<usize> {
    let bytes = bytes.get(offset..)?.get(..size)?;
    Some(bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

/// The address of a twin's variable. The host may write a GPU's constants, which a twin keeps in
/// read-only pages, so those are made writable.
pub fn variable(global: &offload_exec::Global) -> usize {
    if !global.writable {
        // SAFETY: this only adds rights, to pages that may hold code as well.
        unsafe {
            let slack = global.address % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
            libc::mprotect((global.address - slack) as _, global.size + slack, access);
        }
    }
    global.address
}

/// The groups of a launch, the threads of each, and its dynamic shared memory.
pub type Shape = ([u32; 3], [u32; 3], u32);

/// Runs every group of a launch on this thread.
///
/// # Safety
///
/// The twin must be alive, and the shape and the size of the arguments must suit the kernel, which
/// may touch any address.
pub unsafe fn run(
    kernel: &Kernel,
    bytes: &[u8],
    shape: Shape,
    workspace: &mut Workspace,
) -> Result<(), Fault> {
    let all = 0..shape.0.map(u64::from).iter().product();
    // SAFETY: the caller gives the same guarantee.
    unsafe { run_share(kernel, bytes, shape, all, &Progress::new(1), workspace) }
}

/// # Safety
///
/// As for [`run`].
pub(crate) unsafe fn run_share(
    kernel: &Kernel,
    bytes: &[u8],
    (grid, group, dynamic_shared_bytes): Shape,
    groups: Range<u64>,
    progress: &Progress,
    workspace: &mut Workspace,
) -> Result<(), Fault> {
    let mut aligned = vec![0u128; bytes.len().div_ceil(size_of::<u128>())];
    let arguments = aligned.as_mut_ptr().cast::<u8>();
    let launch = Launch { arguments, grid, group, dynamic_shared_bytes };
    // SAFETY: the buffer holds the bytes, and the caller vouches for the rest.
    unsafe {
        arguments.copy_from(bytes.as_ptr(), bytes.len());
        kernel.run_share(&launch, std::iter::once(groups), progress, workspace)
    }
}
