# More users of the package, for bash -e where job.sh has run.
env=$PWD/env
examples=$env/share/doc/liboffload/examples

# These need no active environment, though the system's clang is then first on the search path.
"$env/bin/olcc" "$examples/matmul/kernel.c" --target cpu --target sm_90 --target gfx942 -o matmul.bin
"$env/bin/cc" -O2 "$examples/matmul/main.c" -loffload -o matmul
./matmul matmul.bin
"$env/bin/cc" "$examples/jit/main.c" -loffload -o jit
OFFLOAD_CACHE_SIZE=0 ./jit 2 0 -3 1

eval "$(micromamba shell activate --shell bash --prefix ./env)"
ol-nvcc -arch sm_80 reverse.cu -o reverse
./reverse
ol-nvcc norm.cu -Xcompiler -fopenmp -lcublas -lcurand -o norm
./norm

micromamba install --yes -c conda-forge -c "$CHANNEL" clang-tools llvm-tools
compat=$CONDA_PREFIX/lib/offload/compat
clang -g -fopenmp -fopenmp-targets=x86_64-conda-linux-gnu sum.c -o sum \
  -L "$compat" -Wl,-rpath,"$compat"
OMP_TARGET_OFFLOAD=mandatory ./sum

# The environment has a copy of the oldest glibc for the linker, which can also run programs.
glibc=$env/x86_64-conda-linux-gnu/sysroot/lib64
test -e "$glibc/libc-2.28.so"
on_old_glibc() { "$glibc/ld-linux-x86-64.so.2" --library-path "$glibc" "$@"; }
on_old_glibc "$env/bin/olcc" --list matmul.bin
on_old_glibc ./matmul matmul.bin
on_old_glibc ./norm
