# A project as people write them for NVIDIA's toolkit.

cmake_minimum_required(VERSION 3.20)
project(projects C CXX)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(parts STATIC scale.cu other/scale.cu)
set_target_properties(parts PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_library(plugin SHARED plugin.cu)

add_executable(program main.cu count.c)
set_target_properties(program PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 14 LINKER_LANGUAGE CXX)
target_compile_options(program PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda -Xcompiler=-fopenmp>)
target_link_libraries(program PRIVATE parts plugin CUDA::cudart gomp)
