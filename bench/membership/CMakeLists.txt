# The trials are the ones that the tests run, on more seeds.
set(rig ${PROJECT_SOURCE_DIR}/tests/membership/rig)
add_executable(membership_table table.cpp ${rig}/cluster.cpp ${rig}/trials.cpp)
taut_target_defaults(membership_table)
target_include_directories(membership_table PRIVATE
  ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(membership_table PRIVATE taut::taut)
