//! Gives the library the runtime's name.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libhsa-runtime64.so.1,-z,nodelete");
}
