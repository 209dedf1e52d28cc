# Installs the libraries, moves them, and runs the manual's C program by pkg-config alone.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

cmake_path(GET LIBRARY PARENT_PATH core)
run(${CMAKE_COMMAND} --install ${core}/.. --prefix ${WORK}/first)
file(RENAME ${WORK}/first ${WORK}/prefix)
file(GLOB_RECURSE description ${WORK}/prefix/*/taut.pc)
cmake_path(GET description PARENT_PATH folder)
set(ENV{PKG_CONFIG_PATH} ${folder})
set(ENV{LD_LIBRARY_PATH} ${folder}/..)

run(pkg-config --cflags --libs taut)
separate_arguments(flags UNIX_COMMAND "${output}")
first_block(docs/c.md c program)
first_block(docs/c.md text printed)
file(WRITE ${WORK}/main.c "${program}")
run(cc -std=c99 -pedantic -Wall -Werror ${WORK}/main.c -o ${WORK}/main ${flags})
run(${WORK}/main)
expect_output("^${printed}$")
