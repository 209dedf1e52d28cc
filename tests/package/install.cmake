# Installs a build in which only the libraries were made, moves it, and uses it by find_package.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

configure(${SOURCE} ${WORK}/taut)
# Copied, since compiling it again is slow and the subproject test does that.
file(COPY ${LIBRARY} DESTINATION ${WORK}/taut/core)
run(${CMAKE_COMMAND} --install ${WORK}/taut --prefix ${WORK}/plain)
file(GLOB_RECURSE description ${WORK}/plain/*/taut.pc)
if(description)
  message(FATAL_ERROR "pkg-config would find a C API that was not built")
endif()
if(SECURE_LIBRARY)
  file(COPY ${SECURE_LIBRARY} DESTINATION ${WORK}/taut/native/secure)
endif()
run(${CMAKE_COMMAND} --install ${WORK}/taut --prefix ${WORK}/first)
file(REMOVE_RECURSE ${WORK}/taut)
file(RENAME ${WORK}/first ${WORK}/prefix)

# No installed header may need one that stayed behind.
file(GLOB headers ${WORK}/prefix/include/taut/*.h)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE ${WORK}/headers.cpp ${headers})
run(${COMPILER} -std=c++20 -fsyntax-only -I${WORK}/prefix/include ${WORK}/headers.cpp)

run_example(README.md [[
find_package(taut 99 QUIET)
if(taut_FOUND)
  message(FATAL_ERROR "the package passed for a later version")
endif()
\0]] -DCMAKE_PREFIX_PATH=${WORK}/prefix)
run_secure_example([[\0]])

# Without the second library, or without libsodium, there is still taut::taut.
file(WRITE ${WORK}/probe/CMakeLists.txt [[
cmake_minimum_required(VERSION 3.22)
project(probe CXX)
find_package(taut REQUIRED)
find_package(taut COMPONENTS secure)
if(taut_FOUND OR TARGET taut::secure OR NOT TARGET taut::taut)
  message(FATAL_ERROR "expected taut::taut alone")
endif()
]])
foreach(flags "-Dtaut_ROOT=${WORK}/plain"
              "-Dtaut_ROOT=${WORK}/prefix;-DCMAKE_DISABLE_FIND_PACKAGE_Sodium=ON")
  file(REMOVE_RECURSE ${WORK}/probe/build)
  configure(${WORK}/probe ${WORK}/probe/build ${flags})
  expect_output("there is no taut::secure")
endforeach()
