# Uses the source tree by FetchContent and by add_subdirectory, which must add only the libraries.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

set(only_the_library [[
function(list_targets folder)
  get_directory_property(own DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(APPEND targets ${own})
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    list_targets(${child})
  endforeach()
  set(targets ${targets} PARENT_SCOPE)
endfunction()
list_targets(${TAUT})
list(REMOVE_ITEM targets taut_secure taut_bindings taut_c)
if(NOT targets STREQUAL "taut")
  message(FATAL_ERROR "a subproject made the targets: ${targets}")
endif()
]])

set(fetched [[
include(FetchContent)
FetchContent_Declare(taut SOURCE_DIR ${TAUT})
FetchContent_MakeAvailable(taut)
]])
# The same binary folder as FetchContent's, so that the libraries are compiled once.
set(added "add_subdirectory(\${TAUT} _deps/taut-build)\n")

run_example(README.md "${fetched}${only_the_library}" -DTAUT=${SOURCE})
run_example(README.md "${added}${only_the_library}")
file(GLOB unasked ${WORK}/build/_deps/taut-build/native/secure/*taut_secure*
     ${WORK}/build/_deps/taut-build/native/c/libtaut*)
if(unasked)
  message(FATAL_ERROR "${unasked} was compiled for a project that does not use it")
endif()
run_secure_example("${fetched}")
run_secure_example("${added}")

run(${CMAKE_COMMAND} --install ${WORK}/build --prefix ${WORK}/prefix)
if(EXISTS ${WORK}/prefix)
  message(FATAL_ERROR "a subproject installed files")
endif()
