if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()
taut_add_tests(taut::taut)
target_include_directories(native_tests PRIVATE ${PROJECT_SOURCE_DIR}/native/src)

# The same tests on the POSIX back end, whose objects are linked in place of the library's.
set(of_offload Udp.ARunCrossesTheKernelAsOneMessage)
set(native ${PROJECT_SOURCE_DIR}/native/src)
file(GLOB back_end CONFIGURE_DEPENDS ${native}/*.cpp ${native}/posix/*.cpp)
add_executable(posix_tests ${back_end} $<TARGET_OBJECTS:native_tests>)
taut_target_defaults(posix_tests)
target_include_directories(posix_tests PRIVATE ${native} ${native}/posix)
target_link_libraries(posix_tests PRIVATE GTest::gtest_main taut::taut)
gtest_discover_tests(posix_tests TEST_PREFIX posix. TEST_FILTER -${of_offload} DISCOVERY_MODE PRE_TEST
                     DISCOVERY_TIMEOUT 60 PROPERTIES LABELS native TIMEOUT 600)
