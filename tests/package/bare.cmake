# Configures where libraries are missing, and outside Linux. It must say what it leaves out.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

# Every search for a package, header or library looks under an empty folder.
set(nothing_installed -DCMAKE_FIND_ROOT_PATH=${WORK}/empty)
foreach(kind PACKAGE INCLUDE LIBRARY)
  list(APPEND nothing_installed -DCMAKE_FIND_ROOT_PATH_MODE_${kind}=ONLY)
endforeach()
configure(${SOURCE} ${WORK}/nothing ${nothing_installed})
expect_output("GoogleTest not found")
expect_output("json not found")

# Only Linux builds the programs.
if(SYSTEM STREQUAL "Linux")
  expect_output("taut::secure is left out")
  foreach(package CLI11 Sodium nlohmann_json)
    configure(${SOURCE} ${WORK}/one -UCMAKE_DISABLE_FIND_PACKAGE_*
              -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON)
    expect_output("left out")
  endforeach()
else()
  expect_output("not Linux")
endif()

configure(${SOURCE} ${WORK}/elsewhere -DCMAKE_SYSTEM_NAME=FreeBSD -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
expect_output("not Linux")
file(READ ${WORK}/elsewhere/compile_commands.json commands)
string(FIND "${commands}" "${SOURCE}/native/src/posix/udp.cpp" posix)
string(FIND "${commands}" "${SOURCE}/native/src/linux/" linux)
if(posix EQUAL -1 OR NOT linux EQUAL -1)
  message(FATAL_ERROR "a build outside Linux should have the POSIX back end alone")
endif()
