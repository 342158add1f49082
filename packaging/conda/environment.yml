# What a build from source needs besides Rust, on any Linux. The conda package is built in this too.
name: liboffload-build
channels:
  - conda-forge
dependencies:
  - clangxx 22.1.*
  - gxx
  - lld 22.1.*
  - llvm-openmp 22.1.*
  - llvmdev 22.1.*
  # What is built runs on this glibc and later ones. recipe.yaml names the same.
  - sysroot_linux-64 2.28.*
