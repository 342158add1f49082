# The manual's CI job, for bash -e in the folder of a CMake project.
micromamba create --yes --prefix ./env -c conda-forge -c "$CHANNEL" liboffload cmake ninja
eval "$(micromamba shell activate --shell bash --prefix ./env)"
export PATH="$CONDA_PREFIX/lib/offload/toolkit/bin:$PATH" NVCC_APPEND_FLAGS=--check
cmake -B build -G Ninja
cmake --build build
ctest --test-dir build --output-on-failure
