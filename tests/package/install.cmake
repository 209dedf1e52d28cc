# Installs a build in which only the library was made, moves it, and uses it by find_package.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

configure(${SOURCE} ${WORK}/taut)
# Copied, since compiling it again is slow and the subproject test does that.
file(COPY ${LIBRARY} DESTINATION ${WORK}/taut/core)
run(${CMAKE_COMMAND} --install ${WORK}/taut --prefix ${WORK}/first)
file(REMOVE_RECURSE ${WORK}/taut)
file(RENAME ${WORK}/first ${WORK}/prefix)

# No installed header may need one that stayed behind.
file(GLOB headers ${WORK}/prefix/include/taut/*.h)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE ${WORK}/headers.cpp ${headers})
run(${COMPILER} -std=c++20 -fsyntax-only -I${WORK}/prefix/include ${WORK}/headers.cpp)

run_readme_example([[
find_package(taut 99 QUIET)
if(taut_FOUND)
  message(FATAL_ERROR "the package passed for a later version")
endif()
\0]] -DCMAKE_PREFIX_PATH=${WORK}/prefix)
