//! Checking a launch against the kernel in the real image.

use super::device::{MAX_GRID, MAX_GROUP, MULTIPROCESSORS};
use crate::call::{Call, Out, entries};
use crate::engine::Action;
use crate::image::Kernel;
use crate::kernel::{CONSTRUCTORS, DESTRUCTORS, FunctionList, Job};
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::Id;
use std::slice;

/// The groups that a multiprocessor runs at once. Each takes a thread here.
const RESIDENT_GROUPS: usize = 1;
const EXTRA_END: usize = 0;
const EXTRA_BUFFER: usize = 1;
const EXTRA_SIZE: usize = 2;

impl Call {
    /// # Safety
    ///
    /// `array` and `extra` must each be null or as the driver's manual describes.
    unsafe fn arguments(
        &self,
        kernel: &Kernel,
        array: *const *const u8,
        mut extra: *const usize,
    ) -> Result<Vec<u8>> {
        self.require(array.is_null() || extra.is_null(), "the arguments are given both ways")?;
        let mut bytes = vec![0; kernel.argument_bytes()];
        // SAFETY: by the caller's guarantee. The buffer is only read once its size is known.
        unsafe {
            if !array.is_null() {
                for (index, &(offset, size)) in kernel.parameters.iter().enumerate() {
                    let value = slice::from_raw_parts(*array.add(index), size);
                    bytes[offset..offset + size].copy_from_slice(value);
                }
                return Ok(bytes);
            }
            let (mut buffer, mut size) = (0, 0);
            while !extra.is_null() && *extra != EXTRA_END {
                match *extra {
                    EXTRA_BUFFER => buffer = *extra.add(1),
                    EXTRA_SIZE => size = *(*extra.add(1) as *const usize),
                    _ => return Err(self.refuse(INVALID_VALUE, "`extra` has an unknown key")),
                }
                extra = extra.add(2);
            }
            if size != bytes.len() || (size > 0 && buffer == 0) {
                let (name, wanted) = (&kernel.name, bytes.len());
                let why = format_args!("{name} takes {wanted} bytes of arguments, not {size}");
                return Err(self.refuse(LAUNCH_OUT_OF_RESOURCES, why));
            }
            if size > 0 {
                bytes.copy_from_slice(slice::from_raw_parts(buffer as *const u8, size));
            }
        }
        Ok(bytes)
    }

    /// # Safety
    ///
    /// As for [`Self::arguments`].
    unsafe fn launch(
        &mut self,
        function: Id,
        mut job: Job,
        stream: Id,
        array: *const *const u8,
        extra: *const usize,
    ) -> Result {
        let stream = self.stream(stream)?;
        let (module, kernel) = self.function(function).map(|it| (it.module, it.kernel.clone()))?;
        // SAFETY: the caller gives the same guarantee.
        job.arguments = unsafe { self.arguments(&kernel, array, extra) }?;
        self.check_shape(function, &job)?;
        self.bind(module, &kernel, &mut job)?;

        // Any aligned word of the arguments that points into an allocation is taken to use it.
        let seen = sim_kit::host::snapshot(&job.arguments);
        let words = seen.as_chunks().0.iter().map(|word| usize::from_le_bytes(*word));
        let regions = words.filter_map(|word| Some(self.region_at(word)?.0));
        let uses = regions.chain([module]).collect();
        self.submit(stream, uses, Action::Launch(job)).map(drop)
    }

    fn check_shape(&self, function: Id, job: &Job) -> Result {
        let (function, Job { grid, group, shared, .. }) = (&self.functions[&function], job);
        let fits = |sizes: &[u32; 3], limits: [u32; 3]| {
            sizes.iter().zip(limits).all(|(size, limit)| (1..=limit).contains(size))
        };
        let is_valid = fits(grid, MAX_GRID)
            && fits(group, MAX_GROUP)
            && group.iter().product::<u32>() as usize <= function.kernel.max_threads;
        self.require(is_valid, format_args!("{grid:?} groups of {group:?} is out of range"))?;
        let allowed = function.max_dynamic_shared;
        let why = format_args!("{shared} bytes of shared memory is over the function's {allowed}");
        self.require(*shared as usize <= allowed, why)
    }

    /// Finds what to run for a kernel, and holds the launch to the order of construction.
    fn bind(&mut self, id: Id, kernel: &Kernel, job: &mut Job) -> Result {
        let name = kernel.name.as_str();
        self.modules.entry(id).and_modify(|it| it.needs_constructing &= name != CONSTRUCTORS.0);
        let module = &self.modules[&id];
        self.require(!module.needs_constructing, "the module's constructors have not run")?;
        let mut walkers = [CONSTRUCTORS, DESTRUCTORS].into_iter();
        let walker = walkers.find(|walker| walker.0 == name && !module.is_ptx);
        job.list = walker.and_then(|(_, prefix)| FunctionList::of(module, prefix));

        let Some(image) = &module.code else { return Ok(()) };
        let code = match walker {
            Some(CONSTRUCTORS) => image.constructor(),
            Some(_) => image.destructor(),
            None => {
                let wanted = module.name_in_code(name);
                let code = image.kernels().iter().find(|code| code.name() == wanted);
                let arguments = code.and_then(|code| for_cpu(code, kernel, &job.arguments));
                job.arguments = arguments.ok_or_else(|| {
                    self.refuse(
                        INVALID_VALUE,
                        format_args!("the CPU image has no kernel like {name}"),
                    )
                })?;
                code
            }
        };
        job.code = code.map(|code| (image.clone(), code.clone()));
        Ok(())
    }
}

/// Moves each argument from where the GPU has it to where the CPU code does, if their sizes agree.
fn for_cpu(code: &offload_exec::Kernel, kernel: &Kernel, bytes: &[u8]) -> Option<Vec<u8>> {
    let mut moved = vec![0; code.argument_bytes()];
    for (to, &(from, size)) in code.parameters().iter().zip(&kernel.parameters) {
        moved[to.offset as usize..].get_mut(..size)?.copy_from_slice(&bytes[from..from + size]);
    }
    let sizes = code.parameters().iter().map(|it| it.size as usize);
    sizes.eq(kernel.parameters.iter().map(|it| it.1)).then_some(moved)
}

entries! {
    fn cuLaunchKernel(
        call, function: Id, gx: u32, gy: u32, gz: u32, x: u32, y: u32, z: u32, shared: u32,
        stream: Id, array: *const *const u8, extra: *const usize,
    ) {
        let job = Job { grid: [gx, gy, gz], group: [x, y, z], shared, ..Job::single(None) };
        // SAFETY: the caller passes the arguments as the manual says.
        unsafe { call.launch(function, job, stream, array, extra) }
    } unchecked {}

    fn cuLaunchCooperativeKernel(
        call, function: Id, gx: u32, gy: u32, gz: u32, x: u32, y: u32, z: u32, shared: u32,
        stream: Id, array: *const *const u8,
    ) {
        call.require(OPTIONS.extras, "the GPU has no cooperative launch")?;
        let (grid, group) = ([gx, gy, gz], [x, y, z]);
        if grid.map(u128::from).iter().product::<u128>() > (MULTIPROCESSORS * RESIDENT_GROUPS) as u128 {
            return Err(call.refuse(COOPERATIVE_LAUNCH_TOO_LARGE, "there are too many groups"));
        }
        let job = Job { grid, group, shared, is_cooperative: true, ..Job::single(None) };
        // SAFETY: the caller passes the arguments as the manual says.
        unsafe { call.launch(function, job, stream, array, std::ptr::null()) }
    } unchecked {}

    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        call, groups: Out<i32>, function: Id, threads: u32, shared: usize,
    ) {
        call.require(threads > 0, "the group is empty")?;
        let function = call.function(function)?;
        let fits = threads as usize <= function.kernel.max_threads && shared <= function.max_dynamic_shared;
        call.put(groups, if fits { RESIDENT_GROUPS as i32 } else { 0 })
    }
}
