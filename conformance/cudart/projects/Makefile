# The same program, with a device link of its own and a link by g++.

CUDA_HOME = $(shell dirname "$$(command -v nvcc)")/..
NVCCFLAGS = -O2 -std=c++14 -gencode arch=compute_80,code=\"sm_80,compute_80\" -Xptxas -v -MMD

program: main.o count.o device.o libparts.a libplugin.so
	g++ $^ -L"$(CUDA_HOME)/lib64" -lcudart -lcuda -Wl,-rpath,'$$ORIGIN' -o $@

device.o: main.o libparts.a
	nvcc -dlink main.o -L. -lparts -o $@

libparts.a: scale.o other/scale.o
	nvcc -lib $^ -o $@

libplugin.so: plugin.cu
	nvcc -shared -Xcompiler -fPIC $< -o $@

count.o: count.c
	gcc -std=c99 -Wall -Wextra -pedantic -Werror -I"$(CUDA_HOME)/include" -c $<

%.o: %.cu
	nvcc $(NVCCFLAGS) --expt-extended-lambda -Xcompiler -fopenmp,-Wall -dc $< -o $@

-include main.d
