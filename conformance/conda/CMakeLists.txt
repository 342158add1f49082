# A project that knows only NVIDIA's toolkit. Its second test passes only under the checker.

cmake_minimum_required(VERSION 3.20)
project(reverse CXX CUDA)
enable_testing()

add_executable(sound reverse.cu)
add_test(NAME sound COMMAND sound)

add_executable(racy reverse.cu)
target_compile_definitions(racy PRIVATE OMIT_BARRIER)
add_test(NAME racy COMMAND racy)
set_tests_properties(racy PROPERTIES PASS_REGULAR_EXPRESSION "race on shared memory")
