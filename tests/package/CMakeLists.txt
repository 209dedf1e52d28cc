# The outside project has plain flags, so it needs a static library without sanitizers.
if(CMAKE_CROSSCOMPILING OR BUILD_SHARED_LIBS OR CMAKE_BUILD_TYPE STREQUAL "Debug"
   OR CMAKE_CXX_FLAGS MATCHES "sanitize|coverage")
  return()
endif()

if(TARGET taut_secure)
  set(secure_library $<TARGET_FILE:taut_secure>)
endif()

# Runs `script`.cmake as the test package.`name`, for a build whose system is `system`.
function(add_package_test name script system)
  add_test(NAME package.${name}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}
            -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DSYSTEM=${system}
            -DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} -DLIBRARY=$<TARGET_FILE:taut>
            -DSECURE_LIBRARY=${secure_library} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_tests_properties(package.${name} PROPERTIES LABELS package TIMEOUT 600)
endfunction()

foreach(case install subproject bare)
  add_package_test(${case} ${case} ${CMAKE_SYSTEM_NAME})
endforeach()

if(TARGET taut_c AND TAUT_INSTALL)
  add_package_test(c c ${CMAKE_SYSTEM_NAME})
  add_package_test(shared shared ${CMAKE_SYSTEM_NAME})
endif()

# Again as another system would run it.
add_package_test(bare-elsewhere bare FreeBSD)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/elsewhere.cmake "set(CMAKE_SYSTEM_NAME FreeBSD)\n")
set_tests_properties(package.bare-elsewhere PROPERTIES
  ENVIRONMENT CMAKE_TOOLCHAIN_FILE=${CMAKE_CURRENT_BINARY_DIR}/elsewhere.cmake)
