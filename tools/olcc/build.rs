//! olcc holds the headers that kernels see, so it is built again when one comes, goes or changes.

fn main() {
    println!("cargo::rerun-if-changed=../../include/offload/cuda");
}
