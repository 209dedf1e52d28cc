# Every C++ block of the manual is a whole program, and is compiled. One that is followed by a
# `text` block is also run, and must print just that. tests/package runs the README's first.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT TARGET taut::secure
   OR CMAKE_BUILD_TYPE STREQUAL "Debug")
  return()
endif()

include(../support/markdown.cmake)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/README.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(path IN LISTS pages)
  cmake_path(GET path STEM stem)
  file(READ ${path} page)
  set(number 0)
  while(page MATCHES "```cpp\n")
    math(EXPR number "${number} + 1")
    set(name ${stem}-${number})
    take_block(cpp program)
    file(GENERATE OUTPUT ${name}.cpp CONTENT "${program}")
    add_executable(doc-${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    taut_target_defaults(doc-${name})
    target_compile_options(doc-${name} PRIVATE -O0)
    target_link_libraries(doc-${name} PRIVATE taut::taut taut::secure)
    set_target_properties(doc-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    if(page MATCHES "^```\n+```text\n")
      take_block(text printed)
      file(GENERATE OUTPUT ${name}.txt CONTENT "${printed}")
      add_test(NAME docs.${name}
               COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:doc-${name}> -DEXPECTED=${name}.txt
                       -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_output.cmake)
      set_tests_properties(docs.${name} PROPERTIES LABELS docs TIMEOUT 60)
    endif()
  endwhile()
endforeach()
