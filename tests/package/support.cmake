cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../support/markdown.cmake)
file(REMOVE_RECURSE ${WORK})

# Runs a command that must succeed, and leaves what it printed in `output`.
function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE text ERROR_VARIABLE text)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN} gave ${status}:\n${text}")
  endif()
  set(output "${text}" PARENT_SCOPE)
endfunction()

function(expect_output pattern)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "expected '${pattern}' in:\n${output}")
  endif()
endfunction()

# The build type None has no flags, so nothing is spent on optimising.
macro(configure source build)
  run(${CMAKE_COMMAND} -S ${source} -B ${build} -G ${GENERATOR} -DCMAKE_BUILD_TYPE=None
      -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_COMPILER_LAUNCHER=${LAUNCHER} ${ARGN})
endmacro()

function(first_block path language variable)
  file(READ ${SOURCE}/${path} page)
  if(NOT page MATCHES "```${language}\n")
    message(FATAL_ERROR "${path} has no ${language} block")
  endif()
  take_block(${language} block)
  set(${variable} "${block}" PARENT_SCOPE)
endfunction()

# Builds and runs a page's example in ${WORK}/app. `get_taut` replaces its find_package line,
# which it can name as \\0; the remaining arguments go to CMake.
function(run_example page get_taut)
  first_block(${page} cpp program)
  first_block(${page} cmake lists)
  if(NOT lists MATCHES "find_package\\(taut.*add_executable\\(([^ ]+) main.cpp")
    message(FATAL_ERROR "${page}'s CMake block should find taut and build main.cpp:\n${lists}")
  endif()
  set(name ${CMAKE_MATCH_1})
  string(REGEX REPLACE "find_package\\(taut[^)]*\\)" "${get_taut}" lists "${lists}")
  if(NOT lists MATCHES "project\\(")
    string(PREPEND lists "cmake_minimum_required(VERSION 3.22)\nproject(outside CXX)\n")
  endif()
  file(WRITE ${WORK}/app/main.cpp "${program}")
  file(WRITE ${WORK}/app/CMakeLists.txt "${lists}")

  configure(${WORK}/app ${WORK}/build ${ARGN})
  run(${CMAKE_COMMAND} --build ${WORK}/build --parallel 2)
  run(${CMAKE_COMMAND} -E chdir ${WORK}/app ${WORK}/build/${name})
  set(output "${output}" PARENT_SCOPE)
endfunction()

# Runs the example of sealing with the key file from the same page, where libsodium was found.
function(run_secure_example get_taut)
  if(SECURE_LIBRARY)
    first_block(docs/security.md text keys)
    file(WRITE ${WORK}/app/mesh.key "${keys}")
    run_example(docs/security.md "${get_taut}" ${ARGN})
    expect_output("6 bytes under key 72baa5c0")
  endif()
endfunction()

# Builds the C program of the manual by pkg-config alone, against ${WORK}/prefix, and runs it.
function(run_c_example)
  file(GLOB_RECURSE description ${WORK}/prefix/*/taut.pc)
  cmake_path(GET description PARENT_PATH folder)
  run(${CMAKE_COMMAND} -E env PKG_CONFIG_PATH=${folder} pkg-config --cflags --libs taut)
  separate_arguments(flags UNIX_COMMAND "${output}")
  first_block(docs/c.md c program)
  first_block(docs/c.md text printed)
  file(WRITE ${WORK}/main.c "${program}")
  cmake_path(GET COMPILER PARENT_PATH tools)
  find_program(c_compiler NAMES cc gcc HINTS ${tools} REQUIRED)
  run(${c_compiler} -std=c99 -pedantic -Wall -Wstrict-prototypes -Werror ${WORK}/main.c
      -o ${WORK}/main ${flags})
  run(${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${folder}/.. ${WORK}/main)
  expect_output("^${printed}$")
endfunction()
