# Installs this build, moves it, and runs the manual's programs with no CMake.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

cmake_path(GET LIBRARY PARENT_PATH core)
run(${CMAKE_COMMAND} --install ${core}/.. --prefix ${WORK}/first)
file(RENAME ${WORK}/first ${WORK}/prefix)

first_block(docs/getting-started.md cpp program)
first_block(docs/getting-started.md text printed)
file(WRITE ${WORK}/main.cpp "${program}")
run(${COMPILER} -std=c++20 -I${WORK}/prefix/include -c ${WORK}/main.cpp -o ${WORK}/main.o)
file(GLOB_RECURSE archive ${WORK}/prefix/*/libtaut.a)
cmake_path(GET archive PARENT_PATH libraries)
foreach(link "${archive}" "-L${libraries};-ltaut;-Wl,-rpath,${libraries}")
  run(${COMPILER} ${WORK}/main.o ${link} -o ${WORK}/plain)
  run(${WORK}/plain)
  expect_output("^${printed}$")
endforeach()

run_c_example()
