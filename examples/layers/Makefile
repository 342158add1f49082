# Needs liboffload's lib/offload/toolkit/bin on PATH.

COMPAT = $(shell dirname "$$(command -v nvcc)")/../../compat
OPENMP = -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu

# clang does the link, since it has the target regions to link too. The rpath finds our libomptarget.
layers: main.o fill.o
	nvcc -ccbin clang++-22 -Xcompiler "$(OPENMP)" -Xlinker -rpath,'"$(COMPAT)"' $^ -loffload -o $@

main.o: main.cu
	nvcc -O2 -c $<

fill.o: fill.c
	clang-22 -O2 $(OPENMP) -c $<
