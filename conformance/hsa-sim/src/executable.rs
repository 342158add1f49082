//! Code object readers, executables and their symbols.

use crate::call::{Call, entries};
use crate::code::{self, Kernel, Variable};
use crate::machine::{Agent, PAGE};
use crate::memory::{Kind, Region};
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::{Id, finding, new_id};
use offload_exec::{LoadOptions, Module, Workspace};
use sim_kit::twin;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::Arc;

pub const CONSTRUCTORS: &str = "amdgcn.device.init";
const DESTRUCTORS: &str = "amdgcn.device.fini";

/// A kernel of a twin, and what keeps it loaded.
pub type Twin = (Arc<Module>, offload_exec::Kernel);

/// The client's bytes, which are not copied.
pub struct Reader(usize, usize);

#[derive(Default)]
pub struct Executable {
    pub gpu: usize,
    pub is_frozen: bool,
    /// Whether it has constructors that have not been launched.
    pub needs_constructing: bool,
    reader: Option<Id>,
    symbols: BTreeMap<String, Id>,
    /// It holds the variables.
    _twin: Option<Arc<Module>>,
}

/// A kernel's handle also serves as its kernel object.
pub enum Symbol {
    Kernel { executable: Id, kernel: Kernel, twin: Option<Twin> },
    Variable { address: usize, size: usize },
}

/// `wave64/gpuintrin.h` leaves this variable in a twin.
fn lanes_of(twin: &Module) -> u32 {
    if twin.globals().iter().any(|it| it.name == "hsaSimTwinLanes") { 64 } else { 32 }
}

fn twin_of(module: &Arc<Module>, kernel: &Kernel) -> Option<Twin> {
    let found = match &*kernel.name {
        CONSTRUCTORS => module.constructor(),
        DESTRUCTORS => module.destructor(),
        name => module.kernels().iter().find(|it| it.name() == name),
    }?;
    let places = found.parameters().iter().map(|it| (it.offset as usize, it.size as usize));
    if !places.eq(kernel.parameters()) {
        finding(format_args!(
            "the two builds of {} lay out its parameters differently",
            kernel.name
        ));
        return None;
    }
    let twin = if OPTIONS.lanes == 64 { found.with_wide_warps() } else { Some(found.clone()) };
    if twin.is_none() {
        finding("a twin that is built with --check cannot have 64 lanes");
    }
    Some((Arc::clone(module), twin?))
}

impl Call {
    fn executable(&mut self, id: Id) -> Result<&mut Executable> {
        if !self.executables.contains_key(&id) {
            return Err(self.refuse(INVALID_EXECUTABLE, "there is no such executable"));
        }
        Ok(self.executables.entry(id).or_default())
    }

    fn create_executable(&mut self, out: usize) -> Result {
        let id = new_id();
        self.put(out, id).map(|()| drop(self.executables.insert(id, Executable::default())))
    }

    fn create_reader(&mut self, start: usize, size: usize, out: usize) -> Result {
        self.require(start != 0 && size > 0, "there are no bytes")?;
        let id = new_id();
        self.put(out, id).map(|()| _ = self.readers.insert(id, Reader(start, size)))
    }

    fn destroy_reader(&mut self, id: Id) -> Result {
        if self.executables.values().any(|executable| executable.reader == Some(id)) {
            finding("a code object reader is destroyed before its executable");
        }
        let found = self.readers.remove(&id).map(drop);
        found.ok_or_else(|| self.refuse(INVALID_CODE_OBJECT_READER, "there is no such reader"))
    }

    fn load(&mut self, id: Id, agent: Id, reader: Id) -> Result {
        let gpu = self.gpu(agent)?;
        let Some(&Reader(start, size)) = self.readers.get(&reader) else {
            return Err(self.refuse(INVALID_CODE_OBJECT_READER, "there is no such reader"));
        };
        if self.executable(id)?.is_frozen {
            return Err(self.refuse(FROZEN_EXECUTABLE, "the executable is frozen"));
        }
        self.require(self.executables[&id].reader.is_none(), "only one code object is simulated")?;
        // SAFETY: the client must keep the bytes for as long as the reader.
        let bytes = unsafe { std::slice::from_raw_parts(start as *const u8, size) };
        let (kernels, variables) = code::read(bytes)?;
        let module = twin::find(bytes).map(|image| Module::load(&image, LoadOptions::default()));
        let module = module.transpose().map_err(|_| OUT_OF_RESOURCES)?.map(Arc::new);
        if let Some(lanes) = module.as_deref().map(lanes_of).filter(|&it| it != OPTIONS.lanes) {
            let why = format_args!("its twin is built for {lanes} lanes; see the setting lanes");
            return Err(self.refuse(INVALID_CODE_OBJECT, why));
        }
        let needs_constructing = kernels.iter().any(|kernel| kernel.name == CONSTRUCTORS);
        if let Some(constructor) = module.as_ref().and_then(|module| module.constructor())
            && !needs_constructing
        {
            // The GPU compiler has run the constructors already, into the variables' first values.
            // SAFETY: what a compiler could evaluate touches only the twin's own variables.
            unsafe { twin::run(constructor, &[], ([1; 3], [1; 3], 0), &mut Workspace::new()) }
                .map_err(|_| EXCEPTION)?;
        }

        let (reader, _twin) = (Some(reader), module.clone());
        *self.executable(id)? =
            Executable { gpu, needs_constructing, reader, _twin, ..Executable::default() };
        for kernel in kernels {
            let twin = module.as_ref().and_then(|module| twin_of(module, &kernel));
            self.define(
                id,
                kernel.symbol.clone(),
                Symbol::Kernel { executable: id, kernel, twin },
            )?;
        }
        for variable in variables {
            let (address, size) = (self.place(gpu, module.as_deref(), &variable)?, variable.size);
            if size > 0 {
                let agents = vec![Agent::Gpu(gpu)];
                self.regions.insert(address, Region { kind: Kind::Variable(gpu), size, agents });
            }
            self.define(id, variable.name, Symbol::Variable { address, size })?;
        }
        Ok(())
    }

    fn define(&mut self, executable: Id, name: String, symbol: Symbol) -> Result {
        let id = new_id();
        self.symbols.insert(id, symbol);
        self.executable(executable)?.symbols.insert(name, id);
        Ok(())
    }

    /// Gives a variable its memory: the twin's, if that has it, since that is where kernels look.
    fn place(&mut self, gpu: usize, twin: Option<&Module>, variable: &Variable) -> Result<usize> {
        let Variable { name, size, initial } = variable;
        let mut globals = twin.iter().flat_map(|twin| twin.globals());
        if let Some(global) = globals.find(|global| global.name == *name && global.size >= *size) {
            return Ok(twin::variable(global));
        }
        let arena = &mut self.arenas[gpu];
        let address = arena.allocate(size.next_multiple_of(PAGE)).ok_or(OUT_OF_RESOURCES)?;
        arena.open();
        // SAFETY: the block has that size, and its arena is open.
        let bytes = unsafe { std::slice::from_raw_parts_mut(address as *mut u8, *size) };
        bytes.fill(0);
        bytes[..initial.len()].copy_from_slice(initial);
        arena.close();
        Ok(address)
    }
}

type VisitSymbol = Option<unsafe extern "C" fn(Id, Id, usize) -> Status>;

entries! {
    fn hsa_code_object_reader_create_from_memory(call, start: usize, size: usize, out: usize) {
        call.create_reader(start, size, out)
    }

    fn hsa_code_object_deserialize(call, start: usize, size: usize, _options: usize, out: usize) {
        call.create_reader(start, size, out)
    }

    fn hsa_code_object_reader_destroy(call, reader: Id) {
        call.destroy_reader(reader)
    }

    fn hsa_code_object_destroy(call, object: Id) {
        call.destroy_reader(object)
    }

    fn hsa_executable_create_alt(call, _profile: u32, _rounding: u32, _options: usize, out: usize) {
        call.create_executable(out)
    }

    fn hsa_executable_create(call, _profile: u32, _state: u32, _options: usize, out: usize) {
        call.create_executable(out)
    }

    fn hsa_executable_load_agent_code_object(
        call, id: Id, agent: Id, reader: Id, _options: usize, out: usize,
    ) {
        call.load(id, agent, reader)?;
        if out == 0 { Ok(()) } else { call.put(out, new_id()) }
    }

    fn hsa_executable_load_code_object(call, id: Id, agent: Id, object: Id, _options: usize) {
        call.load(id, agent, object)
    }

    fn hsa_executable_freeze(call, id: Id, _options: usize) {
        // ROCr invalidates the GPU's caches of code through the queue that runs copies.
        let gpu = call.executable(id)?.gpu;
        call.pass_copy_queue(gpu);
        match std::mem::replace(&mut call.executable(id)?.is_frozen, true) {
            false => Ok(()),
            true => Err(call.refuse(FROZEN_EXECUTABLE, "the executable is frozen")),
        }
    }

    fn hsa_executable_validate(call, id: Id, out: usize) {
        call.executable(id)?;
        call.put(out, 0u32)
    }

    fn hsa_executable_destroy(call, id: Id) {
        let symbols: Vec<_> = call.executable(id)?.symbols.values().copied().collect();
        let packets = call.queues.values().flat_map(|queue| &queue.packets);
        let mut is_used = packets.flat_map(|it| &it.job).any(|job| job.executable == id);
        let mut variables = Vec::new();
        for symbol in &symbols {
            if let Symbol::Variable { address, size: size @ 1.. } = call.symbols[symbol] {
                is_used |= call.is_in_use(address..address + size);
                variables.push(address);
            }
        }
        call.require(!is_used, "a pending packet or copy uses the executable")?;
        variables.into_iter().for_each(|address| call.free_region(address));
        symbols.iter().for_each(|symbol| drop(call.symbols.remove(symbol)));
        call.executables.remove(&id);
        Ok(())
    }

    fn hsa_executable_get_symbol_by_name(
        call, id: Id, name: *const c_char, agent: *const Id, out: usize,
    ) {
        call.require(!name.is_null(), "the name is null")?;
        // SAFETY: the caller passes a C string, and null or an agent.
        let (name, agent) = unsafe { (CStr::from_ptr(name).to_string_lossy(), agent.as_ref()) };
        let executable = call.executable(id)?;
        let is_its_agent = agent == Some(&Agent::Gpu(executable.gpu).handle());
        let symbol = executable.symbols.get(&*name).copied().filter(|_| is_its_agent);
        call.put(out, symbol.ok_or(INVALID_SYMBOL_NAME)?)
    }

    fn hsa_executable_iterate_symbols(call, id: Id, visit: VisitSymbol, data: usize) {
        unsafe extern "C" fn forward(symbol: Id, context: usize) -> Status {
            // SAFETY: the context is the tuple below, whose callback came with its data.
            unsafe {
                let (visit, id, data) = *(context as *const (VisitSymbol, Id, usize));
                visit.map_or(INVALID_ARGUMENT, |visit| visit(id, symbol, data))
            }
        }
        let (symbols, context) = (call.executable(id)?.symbols.values(), (visit, id, data));
        let symbols = symbols.copied().collect();
        call.visit(symbols, Some(forward), &raw const context as usize)
    }

    fn hsa_executable_symbol_get_info(call, id: Id, attribute: u32, out: usize) {
        let symbol = call.symbols.get(&id);
        let symbol = symbol.ok_or_else(|| call.refuse(INVALID_EXECUTABLE_SYMBOL, "no such symbol"))?;
        let number = match (symbol, attribute) {
            (Symbol::Variable { .. }, 0) => 0,
            (Symbol::Variable { size, .. }, 9) => *size,
            (Symbol::Variable { address, .. }, 21) => return call.put(out, *address),
            (Symbol::Kernel { .. }, 0) => 1,
            (Symbol::Kernel { kernel, .. }, 11) => kernel.block_bytes,
            (Symbol::Kernel { kernel, .. }, 12) => kernel.block_alignment.max(16),
            (Symbol::Kernel { kernel, .. }, 13) => kernel.shared_bytes,
            (Symbol::Kernel { kernel, .. }, 14) => kernel.private_bytes,
            (Symbol::Kernel { kernel, .. }, 15) => return call.put(out, kernel.has_dynamic_stack),
            (Symbol::Kernel { executable, .. }, 22) => {
                return call.put(out, if call.executables[executable].is_frozen { id } else { 0 });
            }
            _ => return Err(INVALID_ARGUMENT),
        };
        call.put(out, number as u32)
    }
}
