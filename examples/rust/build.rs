fn main() -> Result<(), offload_build::Error> {
    offload_build::Build::new()
        .file("src/saxpy.cu")
        .target("cpu")
        .target("compute_75")
        .compile("saxpy")
}
