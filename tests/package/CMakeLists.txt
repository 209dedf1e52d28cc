# These make builds of their own, so under the sanitizers they would only repeat themselves.
if(CMAKE_CROSSCOMPILING OR CMAKE_BUILD_TYPE STREQUAL "Debug")
  return()
endif()

foreach(case install subproject bare)
  add_test(NAME package.${case}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${case}
            -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
            -DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} -P ${CMAKE_CURRENT_SOURCE_DIR}/${case}.cmake)
  set_tests_properties(package.${case} PROPERTIES LABELS package TIMEOUT 600)
endforeach()
