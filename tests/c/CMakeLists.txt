if(TARGET taut::c)
  taut_add_tests(taut::c)
endif()
