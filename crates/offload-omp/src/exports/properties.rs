//! The `omp_get_interop_` routines.

use crate::interop::{PROPERTIES, Type};
use crate::runtime::runtime;
use std::ffi::{CStr, c_char, c_int};
use std::ptr::null;

const NO_VALUE: c_int = 1;
const SUCCESS: c_int = 0;
const EMPTY: c_int = -1;
const OUT_OF_RANGE: c_int = -2;
pub const OTHER: c_int = -6;

/// What each return code means, from [`NO_VALUE`] down.
const CODES: [&CStr; 8] = [
    c"the object has no value for this property",
    c"success",
    c"the object is omp_interop_none",
    c"there is no such property",
    c"the property is an integer: use omp_get_interop_int",
    c"the property is a pointer: use omp_get_interop_ptr",
    c"the property is a string: use omp_get_interop_str",
    c"the object was destroyed or never initialized",
];

fn index(property: c_int) -> Option<usize> {
    usize::try_from(!property).ok().filter(|&index| index < PROPERTIES.len())
}

fn read(handle: usize, property: c_int, wanted: Type, code: Option<&mut c_int>) -> usize {
    let value = match (runtime().interops.get(handle), index(property)) {
        (None, _) => Err(if handle == 0 { EMPTY } else { OTHER }),
        (_, None) => Err(OUT_OF_RANGE),
        (Some(it), Some(index)) if it.can_read(index, wanted) => it.values[index].ok_or(NO_VALUE),
        (_, Some(index)) => Err(PROPERTIES[index].1 as c_int),
    };
    if let Some(code) = code {
        *code = value.err().unwrap_or(SUCCESS);
    }
    value.unwrap_or(0)
}

/// Of properties beyond OpenMP's own.
pub extern "C" fn count(_handle: usize) -> c_int {
    0
}

pub extern "C" fn integer(handle: usize, property: c_int, code: Option<&mut c_int>) -> usize {
    read(handle, property, Type::Integer, code)
}

pub extern "C" fn pointer(handle: usize, property: c_int, code: Option<&mut c_int>) -> usize {
    read(handle, property, Type::Pointer, code)
}

pub extern "C" fn text(handle: usize, property: c_int, code: Option<&mut c_int>) -> usize {
    read(handle, property, Type::Text, code)
}

pub extern "C" fn name(_handle: usize, property: c_int) -> *const c_char {
    index(property).map_or(null(), |index| PROPERTIES[index].0.as_ptr())
}

pub extern "C" fn c_type(handle: usize, property: c_int) -> *const c_char {
    let found = runtime().interops.get(handle).zip(index(property));
    found.map_or(null(), |(interop, index)| interop.c_type(index).as_ptr())
}

pub extern "C" fn describe_code(_handle: usize, code: c_int) -> *const c_char {
    let index = NO_VALUE.checked_sub(code).and_then(|index| usize::try_from(index).ok());
    index.and_then(|index| CODES.get(index)).map_or(null(), |text| text.as_ptr())
}
