cmake_minimum_required(VERSION 3.20)
project(matmul C)
find_package(Offload 0.1 REQUIRED)

add_executable(matmul main.c)
target_link_libraries(matmul PRIVATE Offload::offload)
offload_add_kernels(matmul matmul_image SOURCES kernel.c)
target_compile_definitions(matmul PRIVATE EMBED_IMAGE)
