# The outside project has plain flags, so it needs a static library without sanitizers.
if(CMAKE_CROSSCOMPILING OR BUILD_SHARED_LIBS OR CMAKE_BUILD_TYPE STREQUAL "Debug"
   OR CMAKE_CXX_FLAGS MATCHES "sanitize|coverage")
  return()
endif()

if(TARGET taut_secure)
  set(secure_library $<TARGET_FILE:taut_secure>)
endif()

foreach(case install subproject bare)
  add_test(NAME package.${case}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${case}
            -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
            -DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} -DLIBRARY=$<TARGET_FILE:taut>
            -DSECURE_LIBRARY=${secure_library} -P ${CMAKE_CURRENT_SOURCE_DIR}/${case}.cmake)
  set_tests_properties(package.${case} PROPERTIES LABELS package TIMEOUT 600)
endforeach()
