cmake_minimum_required(VERSION 3.22)
project(taut VERSION 0.2.1 LANGUAGES CXX
        DESCRIPTION "Reliable UDP for small messages on lossy, closed meshes")

option(TAUT_BUILD_TOOLS "Build the scenario engine, programs and examples" ${PROJECT_IS_TOP_LEVEL})
option(TAUT_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TAUT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TAUT_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
option(TAUT_POSIX "On Linux, use the plain POSIX sockets and loop of other systems" OFF)
option(TAUT_WERROR "Treat warnings as errors" OFF)
option(TAUT_LIBFUZZER "For the preset 'fuzz' only: a checksum of zero is always accepted" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

# Applies the project's own flags to a target, without passing them on to its users.
function(taut_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  # A fused multiply-add rounds differently, and runs must match across compilers.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                         -Wno-sign-conversion -Wno-missing-field-initializers -ffp-contract=off
                         $<$<BOOL:${TAUT_WERROR}>:-Werror>)
endfunction()

# Compiles the sources in these folders as one unit. That builds several times faster, and lets the
# compiler inline across the small files of a hot path.
function(taut_compile_together target first_folder)
  set(folders ${first_folder} ${ARGN})
  list(TRANSFORM folders APPEND "/*.cpp")
  file(GLOB members ${folders})
  string(MAKE_C_IDENTIFIER ${first_folder} group)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${group})
endfunction()

if(TAUT_LIBFUZZER)
  add_compile_definitions(TAUT_ACCEPT_ZERO_CHECKSUM)
endif()

add_subdirectory(core)

if(TAUT_BUILD_TOOLS)
  add_subdirectory(core/lab)
endif()

if(UNIX AND NOT EMSCRIPTEN)
  add_subdirectory(native)
else()
  target_sources(taut PRIVATE core/portable_medium.cpp)
  message(STATUS "taut: not a POSIX system, so real sockets, the event loop and the programs are left out")
endif()

if(EMSCRIPTEN AND TAUT_BUILD_TOOLS)
  add_subdirectory(wasm)
endif()

if(TAUT_BUILD_BENCH)
  add_subdirectory(bench)
endif()

if(TAUT_INSTALL)
  include(core/install.cmake)
endif()

if(TAUT_BUILD_TESTS OR TAUT_LIBFUZZER)
  add_subdirectory(fuzz)
endif()

if(TAUT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
