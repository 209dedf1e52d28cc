if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT TARGET taut::secure)
  return()
endif()
taut_add_tests(taut::secure)
target_include_directories(secure_tests PRIVATE ${PROJECT_SOURCE_DIR}/native/secure/src
  ${PROJECT_SOURCE_DIR}/native/src)
set_source_files_properties(format_test.cpp identity_file_test.cpp noise_test.cpp PROPERTIES
  COMPILE_DEFINITIONS TAUT_STORED_KEYS="${CMAKE_CURRENT_SOURCE_DIR}/stored")

find_program(TAUT_SYSTEM_PYTHON python3 HINTS /usr/bin)
if(TAUT_SYSTEM_PYTHON)
  add_test(NAME Noise.TheStoredVectorsAreThoseOfDissononce
    COMMAND ${TAUT_SYSTEM_PYTHON} noise_vectors.py stored/noise_vectors.txt
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Noise.TheStoredVectorsAreThoseOfDissononce PROPERTIES SKIP_RETURN_CODE 77)
endif()
