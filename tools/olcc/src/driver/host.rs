//! The host's side of a CUDA or HIP file, which clang compiles whatever the host's own compiler is.
//!
//! clang would register the file's kernels and variables by calls that run after its constructors. They
//! become a table instead, which is registered before, and also names the device code.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use offload_kernel_abi::{Isa, unit};

use super::request::Request;
use super::{Flavor, relocatable};
use crate::clang::Clang;
use crate::front::{self, Device, Input, Job, Language, Translation, Vendor, managed};
use crate::ir::{Builder, Context, Linkage, Machine, Module, Type, Value};
use crate::{Dependencies, Error, Options, nvidia};

/// Before every priority that a program may use.
const PRIORITY: u32 = 100;

const FLAGS: &[&str] = &[
    "--offload-host-only",
    "--no-offload-new-driver",
    nvidia::NO_TOOLKIT,
    "-D__OFFLOAD_HOST__",
    "-U__NVPTX__",
    "-U__PTX__",
    // Without some file to embed, clang registers nothing.
    "-Xclang",
    "-fcuda-include-gpubinary",
    "-Xclang",
    "/dev/null",
    // These programs grew up with gcc, where an overflow mostly wraps and an unset variable may be passed on.
    "-fwrapv",
    // On the default processor gcc fuses nothing, where clang would still fuse constants.
    "-ffp-contract=off",
    "-Xclang",
    "-no-enable-noundef-analysis",
];

/// The user's flags are meant for another compiler, and also for the link.
const TOLERANT: [&str; 3] = [
    "-Wno-unknown-warning-option",
    "-Wno-unused-command-line-argument",
    "-Wno-ignored-optimization-argument",
];

/// Asks for assembly that any assembler takes.
pub const ASSEMBLY: &[&str] = &["-S", "-fno-addrsig", "-fno-integrated-as"];

/// What goes in the object file for the devices.
pub enum DeviceCode {
    Image(Vec<u8>),
    /// What [`relocatable::store`] gave.
    Relocatable(Vec<u8>),
}

/// Those of the host's flags that change what a source says, and so must hold for its device side too.
pub fn flags_for_devices(host_flags: &[OsString]) -> Vec<OsString> {
    const PAIRED: [&str; 7] = ["-D", "-U", "-I", "-isystem", "-include", "-iquote", "-idirafter"];
    const ALONE: [&str; 6] = [
        "-std=",
        "-funsigned-char",
        "-fsigned-char",
        "-fshort-enums",
        "-fshort-wchar",
        "-fms-extensions",
    ];
    let (mut kept, mut flags) = (Vec::new(), host_flags.iter());
    while let Some(flag) = flags.next() {
        let starts = |start: &&str| flag.as_bytes().starts_with(start.as_bytes());
        if PAIRED.iter().chain(&ALONE).any(starts) {
            kept.push(flag.clone());
            kept.extend(
                PAIRED.iter().any(|it| flag == it).then(|| flags.next()).flatten().cloned(),
            );
        } else if starts(&"-fopenmp") && !starts(&"-fopenmp-") {
            // With a later version <omp.h> has pragmas that only a pass with OpenMP can read.
            kept.push("-D_OPENMP=201511".into());
        }
    }
    kept
}

fn device(flags: &[OsString], options: &Options) -> Device {
    let relocatable = if options.unit_id.is_some() { &["-Xclang", "-fgpu-rdc"][..] } else { &[] };
    Device {
        vendor: Vendor::Host,
        name: "the host".into(),
        flags: FLAGS.iter().chain(relocatable).map(OsString::from).collect(),
        c_flags: Vec::new(),
        cuda_flags: flags.into(),
    }
}

/// The host's flags as clang may have them. Its warnings are not the ones that a build is free of, and
/// link-time optimisation would hide the device code from the link.
fn flags_for_clang(request: &Request) -> Vec<OsString> {
    let is_dropped = |flag: &OsString| {
        ["-Werror", "-pedantic-errors", "-flto"]
            .iter()
            .any(|it| flag.as_bytes().starts_with(it.as_bytes()))
    };
    let own = request.host_flags.iter().filter(|flag| !is_dropped(flag)).cloned();
    own.chain(TOLERANT.map(OsString::from)).collect()
}

pub fn preprocess(
    request: &Request,
    input: &Input,
    options: &Options,
) -> Result<(Vec<u8>, Dependencies), Error> {
    let device = device(&flags_for_clang(request), options);
    Job::new(&Clang::new(options)?, input, options, &device)?.preprocess(&[])
}

/// Gives the bitcode, and the flags that clang has taken. Under nvcc they are gcc's, so one that only gcc
/// knows is left out with a warning.
pub fn translate(
    request: &Request,
    input: &Input,
    options: &Options,
) -> Result<(Translation, Vec<OsString>), Error> {
    let (clang, mut flags, mut notes) =
        (Clang::new(options)?, flags_for_clang(request), String::new());
    loop {
        let device = device(&flags, options);
        let failure = match front::translate_one(Job::new(&clang, input, options, &device)?) {
            Ok(it) => return Ok((Translation { warnings: notes + &it.warnings, ..it }, flags)),
            Err(failure) => failure,
        };
        let messages = failure.to_string();
        let is_refused = |flag: &OsString| {
            let quoted = format!("'{}'", flag.display());
            messages
                .lines()
                .any(|line| line.contains("error: unknown argument") && line.contains(&quoted))
        };
        let refused = flags.iter().position(is_refused).filter(|_| request.flavor == Flavor::Nvcc);
        let Some(flag) = refused.map(|at| flags.remove(at)) else { return Err(failure) };
        if !super::system::knows(request, &flag) {
            return Err(Error::Environment(format!("unknown flag '{}'", flag.display())));
        }
        notes += &format!(
            "olcc: warning: clang compiles the host code of {}, and has no {}\n",
            input.path.display(),
            flag.display()
        );
    }
}

/// Makes the object file, or what else `flags` ask for.
pub fn finish(
    bitcode: &[u8],
    code: &DeviceCode,
    language: Language,
    flags: &[OsString],
    options: &Options,
) -> Result<Vec<u8>, Error> {
    let machine = Machine::new(Isa::Baseline, false);
    let context = Context::enter(&machine);
    let module = Module::parse_for_any_target(bitcode).map_err(Error::Internal)?;
    let variables = managed::take(module);
    let symbols = take_symbols(module, &variables);
    managed::lower_for_host(module, &variables)?;
    let image = match (code, &options.unit_id) {
        (DeviceCode::Relocatable(stored), Some(id)) => relocatable::embed(module, id, stored),
        (DeviceCode::Image(image) | DeviceCode::Relocatable(image), _) => {
            let bytes = Value::bytes(&with_size(image));
            let image = module.define_global("image", bytes, Linkage::LLVMPrivateLinkage);
            image.set_read_only(true);
            image.aligned(unit::IMAGE_OFFSET as u32)
        }
    };
    if !symbols.is_empty() {
        register(module, image, &symbols, language);
    }
    module.run_portable_passes("globaldce");
    bind_to_libomp(module);
    module.verify().map_err(|flaw| Error::Internal(format!("bad IR for the host: {flaw}")))?;
    let (clang, bitcode) = (Clang::new(options)?, module.bitcode());
    drop(context);
    Ok(clang.compile(clang.command().args(flags).arg(clang.write("host.bc", &bitcode)?))?.0)
}

/// Wraps assembly in C++.
pub fn as_source(assembly: &[u8]) -> Vec<u8> {
    [b"asm(R\"end_of_assembly(\n", assembly, b")end_of_assembly\");\n"].concat()
}

/// An image as [`unit::Unit::image`] points to it.
pub fn with_size(image: &[u8]) -> Vec<u8> {
    let mut bytes = (image.len() as u64).to_le_bytes().to_vec();
    bytes.resize(unit::IMAGE_OFFSET, 0);
    bytes.extend(image);
    bytes
}

/// Removes clang's registration, and gives what it had as [`unit::Symbol`]s.
fn take_symbols(module: Module, managed: &[Value]) -> Vec<Value> {
    let mut symbols = Vec::new();
    let calls =
        module.function("__cuda_register_globals").map_or(Vec::new(), |it| it.instructions());
    for call in calls {
        let kind = match call.callee().map(|callee| callee.name()).as_deref() {
            Some("__cudaRegisterFunction") => unit::KERNEL,
            Some("__cudaRegisterVar") if managed.contains(&call.operand(1)) => unit::MANAGED,
            Some("__cudaRegisterVar") => unit::VARIABLE,
            _ => continue,
        };
        symbols.push(Value::record(&[call.operand(1), call.operand(2), Value::i64(kind as i64)]));
    }
    let constructor = module.function("__cuda_module_ctor").map(|it| it.0);
    edit_list(module, "llvm.global_ctors", |all| {
        all.retain(|it| Some(it.operand(1)) != constructor)
    });
    // Its name comes from the file's alone, so two folders' files would clash.
    let wrappers = module.aliases().into_iter().filter(|it| it.name().starts_with("__fatbinwrap"));
    wrappers.for_each(|alias| alias.set_linkage(Linkage::LLVMInternalLinkage));
    symbols
}

fn register(module: Module, image: Value, symbols: &[Value], language: Language) {
    let table = Value::array(symbols[0].ty(), symbols);
    let table = module.define_global("symbols", table, Linkage::LLVMPrivateLinkage);
    let (is_hip, count) = (Value::i32(language == Language::Hip), Value::i64(symbols.len() as i64));
    let record = Value::record(&[Value::i32(unit::VERSION), is_hip, image, table, count]);
    let record = module.define_global("unit", record, Linkage::LLVMPrivateLinkage);
    for (list, name) in
        [("llvm.global_ctors", unit::REGISTER), ("llvm.global_dtors", unit::UNREGISTER)]
    {
        let callee = module.add_function(name, Type::function(Type::void(), &[Type::pointer()]));
        let caller =
            module.add_function(&format!("{name}.call"), Type::function(Type::void(), &[]));
        caller.0.set_linkage(Linkage::LLVMInternalLinkage);
        let b = Builder::at_end(caller.append_block());
        b.call(callee, &[record]);
        b.finish(None);
        let entry = Value::record(&[Value::i32(PRIORITY), caller.0, Type::pointer().zero()]);
        edit_list(module, list, |all| all.push(entry));
    }
}

/// Changes LLVM's list of constructors or destructors.
fn edit_list(module: Module, name: &str, edit: impl FnOnce(&mut Vec<Value>)) {
    let old = module.global(name);
    let mut entries = old.and_then(Value::initializer).map_or(Vec::new(), Value::operands);
    old.into_iter().for_each(Value::erase_global);
    edit(&mut entries);
    if let Some(first) = entries.first() {
        module.define_global(
            name,
            Value::array(first.ty(), &entries),
            Linkage::LLVMAppendingLinkage,
        );
    }
}

/// clang's parallel regions are libomp's. If a link by g++ puts libgomp first, that must not be the one
/// that is asked for a thread's number in them, so such calls name libomp's version of their symbol.
fn bind_to_libomp(module: Module) {
    let imports: Vec<_> = module.functions().into_iter().filter(|it| !it.is_defined()).collect();
    if imports.iter().any(|function| function.name().starts_with(relocatable::LIBOMP_PREFIX)) {
        for function in imports.iter().filter(|function| function.name().starts_with("omp_")) {
            function.0.set_name(&format!("{}@VERSION", function.name()));
        }
    }
}
