//! Loading modules, and asking about their functions and variables.

use super::device::{DEFAULT_SHARED, MULTIPROCESSORS, max_shared};
use crate::call::{Call, Out, entries};
use crate::image::{self, Image, Variable};
use crate::kernel::{CONSTRUCTORS, Function, Job, Module};
use crate::status::*;
use crate::world::{Id, Kind, Region, World, new_id};
use offload_exec::{LoadOptions, Workspace};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::Arc;

const JIT_ERROR_LOG: u32 = 5;
const JIT_ERROR_LOG_SIZE: u32 = 6;

impl World {
    pub fn unload(&mut self, id: Id) {
        let Some(module) = self.modules.remove(&id) else { return };
        module.variables.values().for_each(|&(address, _)| self.free_region(address));
        self.functions.retain(|_, function| function.module != id);
    }
}

impl Call {
    fn load(&mut self, device: usize, image: Image) -> Result<Id> {
        let Image { kernels, variables, code, is_ptx } = image;
        let code = code.map(|code| offload_exec::Module::load(&code, LoadOptions::default()));
        let code = code.transpose().map_err(|_| OUT_OF_MEMORY)?.map(Arc::new);
        let needs_constructing = kernels.iter().any(|kernel| kernel.name == CONSTRUCTORS.0);
        if let Some(twin) = code.as_ref().filter(|_| !is_ptx && !needs_constructing) {
            // The GPU compiler has run the constructors already, into the variables' first values.
            let job = Job::single(twin.constructor().map(|kernel| (twin.clone(), kernel.clone())));
            // SAFETY: what a compiler could evaluate touches only the twin's own variables.
            unsafe { job.run(&mut Workspace::new()) }?;
        }

        let (id, mut functions) = (new_id(), BTreeMap::new());
        for kernel in kernels {
            let max_dynamic_shared = DEFAULT_SHARED.saturating_sub(kernel.static_shared);
            let function = *functions.entry(kernel.name.clone()).or_insert_with(new_id);
            self.functions.insert(function, Function { module: id, kernel, max_dynamic_shared });
        }
        let mut module = Module {
            device,
            functions,
            variables: BTreeMap::new(),
            code,
            is_ptx,
            needs_constructing,
        };
        let placed = variables.into_iter().try_for_each(|it| self.place(id, &mut module, it));
        self.modules.insert(id, module);
        placed.map(|()| id).inspect_err(|_| self.unload(id))
    }

    /// Gives a variable its memory: its code's, if that has it, since that is where kernels look.
    fn place(&mut self, id: Id, module: &mut Module, variable: Variable) -> Result {
        let Variable { name, size, mut initial } = variable;
        let (mut globals, wanted) =
            (module.code.iter().flat_map(|code| code.globals()), module.name_in_code(&name));
        let address = match globals.find(|global| global.name == wanted && global.size >= size) {
            Some(global) => sim_kit::twin::variable(global),
            None => {
                let arena = &mut self.devices[module.device].arena;
                let address = arena.allocate(size.max(1)).ok_or(OUT_OF_MEMORY)?;
                if name.contains("_array_object_") {
                    initial = address.to_le_bytes().into();
                }
                initial.resize(size, 0);
                arena.open();
                // SAFETY: the block has that size, and its arena is open.
                unsafe { (address as *mut u8).copy_from(initial.as_ptr(), size) };
                arena.close();
                address
            }
        };
        let region = Region { kind: Kind::Variable(id), device: module.device, size };
        self.regions.insert(address, region);
        module.variables.insert(name, (address, size));
        Ok(())
    }

    fn module(&mut self, id: Id) -> Result<&Module> {
        self.own("module", self.modules.get(&id).map(|module| module.device))?;
        Ok(&self.modules[&id])
    }

    pub fn function(&mut self, id: Id) -> Result<&Function> {
        let module = self.functions.get(&id).map(|function| function.module);
        self.own("function", module.map(|module| self.modules[&module].device))?;
        Ok(&self.functions[&id])
    }
}

/// # Safety
///
/// The values must be as their options say.
unsafe fn write_log(options: &[u32], values: *mut usize, log: &str) {
    let slot = |option| options.iter().position(|&found| found == option);
    let (Some(buffer), Some(size)) = (slot(JIT_ERROR_LOG), slot(JIT_ERROR_LOG_SIZE)) else {
        return;
    };
    // SAFETY: the buffer has the size in its option, and no more is written.
    unsafe {
        let Some(room) = (*values.add(size)).checked_sub(1) else { return };
        let text = [&log.as_bytes()[..log.len().min(room)], &[0]].concat();
        (*values.add(buffer) as *mut u8).copy_from(text.as_ptr(), text.len());
        *values.add(size) = text.len() - 1;
    }
}

/// # Safety
///
/// `name` must be a C string.
unsafe fn find<T: Copy>(symbols: &BTreeMap<String, T>, name: *const c_char) -> Result<T> {
    // SAFETY: by the caller's guarantee.
    symbols.get(&*unsafe { CStr::from_ptr(name) }.to_string_lossy()).copied().ok_or(NOT_FOUND)
}

entries! {
    fn cuModuleLoadDataEx(
        call, out: Out<Id>, image: *const u8, count: u32, options: *const u32, values: *mut usize,
    ) {
        let device = call.device()?;
        call.require(!image.is_null(), "the image is null")?;
        // SAFETY: the caller passes a whole image, and two arrays of `count` elements.
        let image = unsafe {
            image::read(image).map_err(|(status, log)| {
                if count > 0 {
                    write_log(std::slice::from_raw_parts(options, count as usize), values, &log);
                }
                status
            })
        }?;
        let module = call.load(device, image)?;
        call.put(out, module)
    }

    fn cuModuleUnload(call, module: Id) {
        let variables: Vec<_> = call.module(module)?.variables.values().map(|it| it.0).collect();
        let is_in_use = variables.into_iter().chain([module]).any(|object| call.is_in_use(object));
        call.require(!is_in_use, "work is pending on the module")?;
        call.wait_for_device();
        call.unload(module);
        Ok(())
    }

    fn cuModuleGetFunction(call, out: Out<Id>, module: Id, name: *const c_char) {
        // SAFETY: the caller passes a C string.
        let function = unsafe { find(&call.module(module)?.functions, name) }?;
        call.put(out, function)
    }

    fn cuModuleGetGlobal_v2(
        call, address: Out<usize>, size: Out<usize>, module: Id, name: *const c_char,
    ) {
        // SAFETY: the caller passes a C string.
        let variable = unsafe { find(&call.module(module)?.variables, name) }?;
        address.offer(variable.0);
        size.offer(variable.1);
        Ok(())
    }

    fn cuFuncGetAttribute(call, out: Out<i32>, attribute: u32, function: Id) {
        let function = call.function(function)?;
        let value = match attribute {
            0 => function.kernel.max_threads,
            1 => function.kernel.static_shared,
            8 => function.max_dynamic_shared,
            _ => return Err(call.refuse(NOT_SUPPORTED, "the simulator lacks this attribute")),
        };
        call.put(out, value as i32)
    }

    fn cuFuncSetAttribute(call, function: Id, attribute: u32, value: u32) {
        let total = call.function(function)?.kernel.static_shared + value as usize;
        call.require(attribute == 8, "the simulator can only set the dynamic shared size")?;
        call.require(total <= max_shared(), "the device has less shared memory than that")?;
        call.functions.entry(function).and_modify(|it| it.max_dynamic_shared = value as usize);
        Ok(())
    }

    fn cuFuncGetParamInfo(call, function: Id, index: usize, offset: Out<usize>, size: Out<usize>) {
        call.since(12040)?;
        let parameter = *call.function(function)?.kernel.parameters.get(index).ok_or(INVALID_VALUE)?;
        size.offer(parameter.1);
        call.put(offset, parameter.0)
    }

    fn cuOccupancyMaxPotentialBlockSize(
        call, groups: Out<i32>, threads: Out<i32>, function: Id, _shared_for_size: usize,
        shared: usize, limit: u32,
    ) {
        let function = call.function(function)?;
        let limit = if limit == 0 { usize::MAX } else { limit as usize };
        let fits = shared <= function.max_dynamic_shared;
        let best = if fits { function.kernel.max_threads.min(limit) } else { 0 };
        call.put(groups, if fits { MULTIPROCESSORS as i32 } else { 0 })?;
        call.put(threads, best as i32)
    }
}
