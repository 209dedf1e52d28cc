taut_add_tests(taut::taut)
target_sources(messaging_tests PRIVATE ../membership/rig/cluster.cpp)

if(NOT BUILD_SHARED_LIBS AND CMAKE_NM)
  foreach(program with_topics without_topics)
    add_executable(${program} linking/program.cpp)
    taut_target_defaults(${program})
    target_link_libraries(${program} PRIVATE taut::taut)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(messaging_tests ${program})
  endforeach()
  target_compile_definitions(with_topics PRIVATE WITH_TOPICS)
  set_target_properties(with_topics PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME messaging.is_linked_only_where_used
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DWITH=$<TARGET_FILE:with_topics>
                   -DWITHOUT=$<TARGET_FILE:without_topics> -P ${CMAKE_CURRENT_SOURCE_DIR}/linking/check.cmake)
  set_tests_properties(messaging.is_linked_only_where_used PROPERTIES LABELS messaging TIMEOUT 60)
endif()
