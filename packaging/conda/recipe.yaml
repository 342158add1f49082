# Packs the tree that `cargo xtask dist --conda` has built in the environment of environment.yml.
# rattler-build makes its run paths relative, and fails if it needs a library that is not listed here.

package:
  name: liboffload
  version: ${{ env.get("OFFLOAD_VERSION") }}

source:
  path: ${{ env.get("OFFLOAD_TREE") }}
  use_gitignore: false

build:
  script: cp -a bin include lib share "$PREFIX"
  dynamic_linking:
    overlinking_behavior: error

requirements:
  build:
    - sysroot_linux-64 2.28.*
  host:
    - libgcc
    - libllvm22 22.1.*
    - llvm-openmp 22.1.*
  run:
    - __glibc >=2.28
    - libgcc
    - libllvm22 22.1.*
    # ol-nvcc runs these, and programs are linked against the sysroot's glibc.
    - clangxx 22.1.*
    - gxx
    - lld 22.1.*
    - llvm-openmp 22.1.*
    - sysroot_linux-64 >=2.28
    # cuBLAS opens it at the first product.
    - libopenblas
  # These would ask for the newest patch release, and any will do.
  ignore_run_exports:
    by_name:
      - libllvm22
      - llvm-openmp

about:
  summary: Runtime and compiler for GPU kernels and CUDA programs, on GPUs and the CPU
  license: Apache-2.0 WITH LLVM-exception
  license_file: share/doc/liboffload/LICENSE
