if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()
taut_add_tests(taut::taut)
