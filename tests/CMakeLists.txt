find_package(GTest QUIET)
if(NOT GTest_FOUND)
  message(STATUS "taut: GoogleTest not found, so the tests are left out")
  return()
endif()
include(GoogleTest)

# Makes the program `<folder>_tests` from the calling folder's sources, linked to the arguments.
function(taut_add_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${folder}_tests ${sources})
  taut_target_defaults(${folder}_tests)
  target_include_directories(${folder}_tests PRIVATE
    ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/core/src)
  target_link_libraries(${folder}_tests PRIVATE GTest::gtest_main ${ARGN})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${folder} TIMEOUT 600)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
