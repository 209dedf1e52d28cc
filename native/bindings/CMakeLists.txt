# What the C API and the Python package share.
add_library(taut_bindings OBJECT EXCLUDE_FROM_ALL options.cpp ../tools/common/resolve.cpp)
taut_target_defaults(taut_bindings)
set_target_properties(taut_bindings PROPERTIES POSITION_INDEPENDENT_CODE ON
                      CXX_VISIBILITY_PRESET hidden)
target_include_directories(taut_bindings PUBLIC . ../src ${PROJECT_SOURCE_DIR}/core/src PRIVATE ../tools)
target_link_libraries(taut_bindings PUBLIC taut::secure)
