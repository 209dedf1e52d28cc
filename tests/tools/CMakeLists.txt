if(NOT TARGET send_file)
  return()
endif()
taut_add_tests(taut_file_transfer)
add_dependencies(tools_tests send_file recv_file telemetry delivery_queue)
if(TARGET taut_cli)
  add_dependencies(tools_tests taut_cli)
  set_source_files_properties(keys_test.cpp plaintext_test.cpp PROPERTIES
    COMPILE_DEFINITIONS TAUT_HAVE_CLI)
endif()
set_property(SOURCE dissector_test.cpp keys_test.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS TAUT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
