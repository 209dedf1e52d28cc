# pip builds this, by pyproject.toml. The rest of the project does not include it.
cmake_minimum_required(VERSION 3.22)
project(taut_python LANGUAGES CXX)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(../.. taut EXCLUDE_FROM_ALL)
if(NOT TARGET taut_bindings)
  message(FATAL_ERROR "The Python package needs libsodium: on Debian, install libsodium-dev")
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_native NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_native PRIVATE taut_bindings Threads::Threads)
install(TARGETS _native LIBRARY DESTINATION taut)
