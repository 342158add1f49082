# find_package(Offload) gives:
#
#   Offload::offload         liboffload.so and its headers
#   Offload::offload_static  the same with liboffload.a
#   Offload::level<NN>       Offload::offload for source that was written for LLVM <NN>
#   Offload::olcc            the kernel compiler
#   Offload_COMPAT_DIR       the folder of the libraries that stand in for LLVM's
#   Offload_LLVM_<NN>_PREFIX a prefix that is laid out like LLVM <NN>'s
#
#   offload_add_kernels(<target> <name> SOURCES <file>...
#                       [TARGETS <cpu|sm_NN|gfxNNN>...] [INCLUDE_DIRECTORIES <folder>...]
#                       [DEFINITIONS <macro[=value]>...] [OPTIONS <olcc flag>...])
#
# The function builds one image, again whenever a source, a header or olcc changes. In <target>,
# #include "<name>.h" then defines the array <name> and its size <name>_size. TARGETS defaults to
# the variable OFFLOAD_TARGETS.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Offload_FOUND FALSE)
  set(Offload_NOT_FOUND_MESSAGE "Offload needs CMake 3.20 or later")
  return()
endif()
# find_package keeps these policies from the caller, and the function remembers them.
cmake_policy(VERSION 3.20...3.25)

get_filename_component(_offload_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_offload_prefix "${_offload_prefix}/../../.." ABSOLUTE)
set(Offload_COMPAT_DIR "${_offload_prefix}/lib/offload/compat")
set(OFFLOAD_TARGETS cpu CACHE STRING "What offload_add_kernels builds for, such as cpu;sm_90;gfx942")

if(NOT TARGET Offload::offload)
  add_library(Offload::offload SHARED IMPORTED)
  set_target_properties(Offload::offload PROPERTIES
    IMPORTED_LOCATION "${_offload_prefix}/lib/liboffload.so.1"
    IMPORTED_SONAME liboffload.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_offload_prefix}/include")

  add_library(Offload::offload_static STATIC IMPORTED)
  set_target_properties(Offload::offload_static PROPERTIES
    IMPORTED_LOCATION "${_offload_prefix}/lib/liboffload.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_offload_prefix}/include"
    INTERFACE_LINK_LIBRARIES "pthread;dl;m")

  add_executable(Offload::olcc IMPORTED)
  set_target_properties(Offload::olcc PROPERTIES IMPORTED_LOCATION "${_offload_prefix}/bin/olcc")
endif()

foreach(_offload_level @LEVELS@)
  # Only a level that LLVM has released has such a prefix.
  if(IS_DIRECTORY "${_offload_prefix}/lib/offload-llvm-${_offload_level}")
    set(Offload_LLVM_${_offload_level}_PREFIX "${_offload_prefix}/lib/offload-llvm-${_offload_level}")
  endif()
  set(_offload_include "${_offload_prefix}/include/offload/level${_offload_level}")
  # The first level's headers are the plain ones.
  if(NOT IS_DIRECTORY "${_offload_include}")
    set(_offload_include "${_offload_prefix}/include")
  endif()
  if(NOT TARGET Offload::level${_offload_level})
    add_library(Offload::level${_offload_level} INTERFACE IMPORTED)
    set_target_properties(Offload::level${_offload_level} PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${_offload_include}/offload;${_offload_include}"
      INTERFACE_LINK_LIBRARIES Offload::offload)
  endif()
endforeach()
unset(_offload_include)
unset(_offload_prefix)

function(offload_add_kernels target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" ""
                        "SOURCES;TARGETS;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "offload_add_kernels: '${target}' is not a target")
  elseif(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "offload_add_kernels: the name '${name}' is not a C identifier")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "offload_add_kernels: expected SOURCES and the kernel files after '${name}'")
  endif()
  if(NOT DEFINED arg_TARGETS)
    set(arg_TARGETS ${OFFLOAD_TARGETS})
  endif()

  set(sources "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources "${source}")
  endforeach()
  set(flags "")
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    # A generator expression has no value yet, and must give absolute paths itself.
    if(folder MATCHES "^\\$<")
      string(REPLACE ";" "$<SEMICOLON>" folder "${folder}")
      list(APPEND flags "$<$<NOT:$<STREQUAL:${folder},>>:-I$<JOIN:${folder},$<SEMICOLON>-I>>")
    else()
      cmake_path(ABSOLUTE_PATH folder NORMALIZE)
      list(APPEND flags "-I${folder}")
    endif()
  endforeach()
  foreach(macro IN LISTS arg_DEFINITIONS)
    if(macro MATCHES "^\\$<")
      string(REPLACE ";" "$<SEMICOLON>" macro "${macro}")
      list(APPEND flags "$<$<NOT:$<STREQUAL:${macro},>>:-D$<JOIN:${macro},$<SEMICOLON>-D>>")
    else()
      list(APPEND flags "-D${macro}")
    endif()
  endforeach()
  list(TRANSFORM arg_TARGETS PREPEND --target=)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/offload_kernels/${target}")
  add_custom_command(
    OUTPUT "${folder}/${name}.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND Offload::olcc ${arg_TARGETS} ${flags} ${arg_OPTIONS} ${sources}
            --c-array "${name}" -o "${folder}/${name}.h" -MD -MF "${folder}/${name}.d"
    DEPENDS ${sources} "$<TARGET_FILE:Offload::olcc>"
    DEPFILE "${folder}/${name}.d"
    COMMENT "Building kernel image ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  # A target of its own carries the rule, since <target> may belong to another folder.
  add_custom_target("offload_kernels.${target}.${name}" DEPENDS "${folder}/${name}.h")
  add_dependencies("${target}" "offload_kernels.${target}.${name}")
  target_include_directories("${target}" PRIVATE "${folder}")
endfunction()
