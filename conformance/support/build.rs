//! Generates the C++ side of the bridge.

fn main() {
    cxx_build::bridge("src/lib.rs").std("c++17").compile("cts-bridge");
    println!("cargo::rerun-if-changed=src/lib.rs");
}
