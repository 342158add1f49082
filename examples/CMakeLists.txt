# Builds every C and C++ example whose tools are installed. README.md has the commands.

cmake_minimum_required(VERSION 3.20)
project(examples C CXX)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Offload 0.1 REQUIRED)
add_subdirectory(matmul)

function(add_example name main kernels)
  add_executable(${name} ${name}/${main})
  target_link_libraries(${name} PRIVATE Offload::offload ${ARGN})
  offload_add_kernels(${name} image SOURCES ${name}/${kernels})
endfunction()

add_example(pipeline main.cpp kernel.c)
add_example(cuda main.c kernel.cu)

# It makes its kernel when it runs.
add_executable(jit jit/main.c)
target_link_libraries(jit PRIVATE Offload::offload)

find_package(MPI COMPONENTS C)
if(MPI_C_FOUND)
  add_example(mpi main.c kernel.c MPI::MPI_C)
else()
  message(STATUS "Leaving out the example mpi, which needs an MPI library")
endif()

find_package(Vulkan)
find_program(GLSLANG glslangValidator)
if(Vulkan_FOUND AND GLSLANG)
  add_example(vulkan main.c kernels.c Vulkan::Vulkan)
  add_custom_command(
    OUTPUT shader.h
    COMMAND "${GLSLANG}" --quiet -V --vn shader -o shader.h "${PROJECT_SOURCE_DIR}/vulkan/shader.comp"
    DEPENDS vulkan/shader.comp
    VERBATIM)
  target_sources(vulkan PRIVATE vulkan/compute.c shader.h)
  target_include_directories(vulkan PRIVATE "${PROJECT_BINARY_DIR}")
else()
  message(STATUS "Leaving out the example vulkan, which needs Vulkan and glslangValidator")
endif()

# Clang compiles the target regions, and links LLVM's libomptarget. The rpath finds ours instead.
find_program(CLANG clang-22)
find_program(LINKER_WRAPPER clang-linker-wrapper-22)
find_library(LIBOMPTARGET omptarget PATHS /usr/lib/llvm-22/lib)
if(CLANG AND LINKER_WRAPPER AND LIBOMPTARGET)
  set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/openmp")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND "${CLANG}" -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu
            "${PROJECT_SOURCE_DIR}/openmp/main.c"
            "-I$<TARGET_PROPERTY:Offload::offload,INTERFACE_INCLUDE_DIRECTORIES>"
            "$<TARGET_FILE:Offload::offload>" "-Wl,-rpath,${Offload_COMPAT_DIR}"
            "-Wl,-rpath,$<TARGET_FILE_DIR:Offload::offload>" -o "${program}"
    DEPENDS openmp/main.c example.h
    VERBATIM)
  add_custom_target(openmp ALL DEPENDS "${program}")
else()
  message(STATUS "Leaving out the example openmp, which needs clang-tools-22 and liboffload-22-dev")
endif()
