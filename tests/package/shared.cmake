# With BUILD_SHARED_LIBS, the C API's library and the C++ one must live side by side. This is
# also the one build with TAUT_POSIX.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

configure(${SOURCE} ${WORK}/taut -DBUILD_SHARED_LIBS=ON -DTAUT_BUILD_TOOLS=OFF -DTAUT_BUILD_BENCH=OFF
          -DTAUT_BUILD_TESTS=OFF -DTAUT_POSIX=ON)
run(${CMAKE_COMMAND} --build ${WORK}/taut --parallel 2)
run(${CMAKE_COMMAND} --install ${WORK}/taut --prefix ${WORK}/first)
file(REMOVE_RECURSE ${WORK}/taut)
file(RENAME ${WORK}/first ${WORK}/prefix)

run_secure_example([[\0]] -DCMAKE_PREFIX_PATH=${WORK}/prefix)
run_c_example()
