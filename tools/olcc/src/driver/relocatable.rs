//! Relocatable device code: keeping it in object files, finding it again, and the device link.
//!
//! An object file has its [`Unit`] in a section that the host's linker leaves out, and refers to its image
//! by a symbol. The device link makes one image of all the units, and defines each one's symbol.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};
use offload_kernel_abi::{Isa, unit};

use super::device::{self, Unit};
use super::request::{Item, Request};
use super::{host, say};
use crate::Error;
use crate::clang::Clang;
use crate::front::marks;
use crate::ir::{Context, Linkage, Machine, Module, Type, Value};

const SECTION: &str = ".offload.unit";
/// Comes before each unit. Users keep object files, so a new layout needs a new number.
const VERSION: u8 = 1;
/// Followed by a unit's id. It is what the host's linker complains of if there was no device link.
const IMAGE_PREFIX: &str = "__offload_needs_device_link_";
/// What clang's OpenMP code calls.
pub const LIBOMP_PREFIX: &str = "__kmpc_";

pub fn store(unit: &Unit) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(&(VERSION, unit)).map_err(|cause| Error::Internal(cause.to_string()))
}

/// Adds a stored unit to the host's module, and gives the address of its image.
pub fn embed(module: Module, id: &str, stored: &[u8]) -> Value {
    let name = format!("__offload_unit_{id}");
    let unit = module.define_global(&name, Value::bytes(stored), Linkage::LLVMExternalLinkage);
    unit.aligned(1).set_section(SECTION);
    unit.set_read_only(true);
    unit.hide();
    unit.exclude_from_link();
    let image = module.declare_global(&format!("{IMAGE_PREFIX}{id}"), Type::int(64), 0);
    image.hide();
    image
}

/// What the inputs of a link hold.
#[derive(Default)]
pub struct Found {
    /// Those that are still to be linked.
    pub units: Vec<Unit>,
    pub needs_libomp: bool,
    from_archives: Vec<Unit>,
    /// The ids of those that an earlier device link has taken.
    linked: BTreeSet<String>,
}

pub fn gather(request: &Request, items: &[Item]) -> Result<Found, Error> {
    let mut found = Found::default();
    for item in items {
        let path = match item {
            Item::File(path) => Some(path.clone()),
            Item::Library(name) => find_archive(request, name),
            Item::LinkerFlag(word) => Some(PathBuf::from(word))
                .filter(|it| it.extension().is_some_and(|it| it == "a") && it.is_file()),
            Item::Source(..) => None,
        };
        path.map_or(Ok(()), |path| found.read_file(&path))?;
    }
    let Found { units, from_archives, linked, .. } = &mut found;
    for list in [&mut *units, &mut *from_archives] {
        list.retain(|unit| linked.insert(unit.id.clone()));
    }
    if !from_archives.is_empty() {
        units.extend(usable(units, std::mem::take(from_archives))?);
    }
    Ok(found)
}

/// The file that `-l` leads to, unless that is a shared library, whose device code is linked already.
fn find_archive(request: &Request, name: &OsString) -> Option<PathBuf> {
    let file =
        |ending: &str| [OsString::from("lib"), name.clone(), ending.into()].into_iter().collect();
    let names: Vec<OsString> = match name.as_bytes().strip_prefix(b":") {
        Some(exact) => vec![std::ffi::OsStr::from_bytes(exact).into()],
        None => vec![file(".so"), file(".a")],
    };
    let more = std::env::var_os("LIBRARY_PATH").unwrap_or_default();
    let folders = request.library_folders.iter().cloned().chain(std::env::split_paths(&more));
    let mut paths = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    paths.find(|path| path.is_file()).filter(|path| path.extension().is_some_and(|it| it == "a"))
}

impl Found {
    /// What is no object file or archive is left to the host's linker to judge.
    fn read_file(&mut self, path: &Path) -> Result<(), Error> {
        let read =
            |path: &Path| std::fs::read(path).map_err(|cause| Error::io("read", path, &cause));
        let bytes = read(path)?;
        let Ok(archive) = ArchiveFile::parse(&*bytes) else {
            return self.read_object(path, &bytes).map(|units| self.units.extend(units));
        };
        for member in archive.members().flatten() {
            let units = match member.is_thin() {
                true => self.read_object(
                    path,
                    &read(&path.with_file_name(std::ffi::OsStr::from_bytes(member.name())))?,
                ),
                false => self.read_object(path, member.data(&*bytes).unwrap_or_default()),
            };
            self.from_archives.extend(units?);
        }
        Ok(())
    }

    fn read_object(&mut self, path: &Path, bytes: &[u8]) -> Result<Vec<Unit>, Error> {
        let object =
            object::File::parse(bytes).ok().filter(|it| it.kind() == ObjectKind::Relocatable);
        let Some(object) = object else { return Ok(Vec::new()) };
        for symbol in object.symbols() {
            let name = symbol.name().unwrap_or_default();
            self.needs_libomp |= symbol.is_undefined() && name.starts_with(LIBOMP_PREFIX);
            self.linked.extend(
                name.strip_prefix(IMAGE_PREFIX)
                    .filter(|_| !symbol.is_undefined())
                    .map(String::from),
            );
        }
        // `ld -r` joins the sections of several files.
        let mut rest =
            object.section_by_name(SECTION).and_then(|it| it.data().ok()).unwrap_or_default();
        let mut units = Vec::new();
        while let Some((&version, stored)) = rest.split_first() {
            let is_whole = |(unit, _): &(Unit, _)| {
                unit.targets.get("cpu") == Some(&0)
                    && unit.targets.values().all(|&index| index < unit.bitcodes.len())
                    && unit.id.bytes().all(|byte| byte.is_ascii_hexdigit())
            };
            let unit = postcard::take_from_bytes(stored).ok().filter(|_| version == VERSION);
            let Some((unit, after)) = unit.filter(is_whole) else {
                return Err(Error::Environment(format!(
                    "the device code in {} is damaged or from a later release; compile it again",
                    path.display()
                )));
            };
            units.push(unit);
            rest = after;
        }
        Ok(units)
    }
}

/// The names that a unit's code defines, those of them that no other file may, and those that it needs.
#[derive(Default)]
struct Names {
    defined: BTreeSet<String>,
    exclusive: BTreeSet<String>,
    needed: BTreeSet<String>,
}

fn names(unit: &Unit) -> Result<Names, Error> {
    let machine = Machine::new(Isa::Baseline, false);
    let _context = Context::enter(&machine);
    let module = Module::parse_for_any_target(&unit.bitcodes[0]).map_err(Error::Environment)?;
    marks::unify(module);
    let mut names = Names::default();
    let symbols = module.functions().into_iter().map(|function| function.0).chain(module.globals());
    for symbol in symbols.filter(|symbol| !symbol.is_local_symbol()) {
        if symbol.is_declaration() {
            names.needed.insert(symbol.name());
        } else {
            names.defined.insert(symbol.name());
            names
                .exclusive
                .extend((symbol.linkage() == Linkage::LLVMExternalLinkage).then(|| symbol.name()));
        }
    }
    Ok(names)
}

/// The members of archives that go into the link. Which of them the host's linker will take is not known
/// here, so this takes all but those that cannot be in the program: one that defines again what an earlier
/// file does, and one that no other needs and that needs a C++ name that no file defines.
fn usable(given: &[Unit], members: Vec<Unit>) -> Result<Vec<Unit>, Error> {
    let given = given.iter().map(names).collect::<Result<Vec<_>, _>>()?;
    let mut taken: BTreeSet<_> = given.iter().flat_map(|it| it.exclusive.clone()).collect();
    let mut kept = Vec::new();
    for unit in members {
        let names = names(&unit)?;
        if names.exclusive.is_disjoint(&taken) {
            taken.extend(names.exclusive.clone());
            kept.push((unit, names));
        }
    }
    loop {
        let all = given.iter().chain(kept.iter().map(|it| &it.1));
        let defined: BTreeSet<_> = all.clone().flat_map(|it| it.defined.clone()).collect();
        let (needed, count): (BTreeSet<_>, _) =
            (all.flat_map(|it| it.needed.clone()).collect(), kept.len());
        // `_Zn` and `_Zd` are `new` and `delete`, which the devices provide, like the C functions.
        let is_missing = |name: &String| {
            name.starts_with("_Z")
                && !["_Zn", "_Zd", "_ZTV"].iter().any(|it| name.starts_with(it))
                && !defined.contains(name)
        };
        kept.retain(|(_, it)| {
            !it.needed.iter().any(is_missing) || !it.exclusive.is_disjoint(&needed)
        });
        if kept.len() == count {
            return Ok(kept.into_iter().map(|it| it.0).collect());
        }
    }
}

/// Gives the object file that holds the image of the units.
pub fn link(request: &Request, units: Vec<Unit>) -> Result<Vec<u8>, Error> {
    let clang = Clang::new(&request.options)?;
    let mut assembly = String::from(".section .note.GNU-stack,\"\",@progbits\n.section .rodata\n");
    if !units.is_empty() {
        let (image, warnings) = device::link(request, &units, &request.options)?;
        say(request.flavor, if request.is_quiet { "" } else { &warnings });
        clang.write("image", &host::with_size(&image))?;
        assembly += &format!(".balign {}\n", unit::IMAGE_OFFSET);
        for name in units.iter().map(|unit| format!("{IMAGE_PREFIX}{}", unit.id)) {
            assembly += &format!(".globl {name}\n.hidden {name}\n{name}:\n");
        }
        assembly += ".incbin \"image\"\n";
    }
    let source = clang.write("image.s", assembly.as_bytes())?;
    let mut command = clang.command();
    Ok(clang.compile(command.arg("-c").arg(source).current_dir(clang.folder()))?.0)
}
