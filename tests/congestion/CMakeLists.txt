add_library(testbed STATIC support/testbed.cpp support/cell.cpp)
taut_target_defaults(testbed)
target_include_directories(testbed PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(testbed PUBLIC taut)

add_executable(link_sweep support/link_sweep.cpp)
taut_target_defaults(link_sweep)
target_link_libraries(link_sweep PRIVATE testbed)

taut_add_tests(testbed)
