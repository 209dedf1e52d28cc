file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(taut_c SHARED ${sources})
add_library(taut::c ALIAS taut_c)
taut_target_defaults(taut_c)
taut_compile_together(taut_c src)
set_target_properties(taut_c PROPERTIES OUTPUT_NAME taut VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Its users need no C++.
set_property(TARGET taut_c PROPERTY INTERFACE_COMPILE_FEATURES)
target_compile_definitions(taut_c PRIVATE TAUT_VERSION="${PROJECT_VERSION}")
target_include_directories(taut_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(taut_c PRIVATE taut_bindings)

if(BUILD_SHARED_LIBS)
  set_target_properties(taut PROPERTIES OUTPUT_NAME taut_core)
else()
  # A linker prefers this library to libtaut.a, so it must have all that that has.
  target_sources(taut_c PRIVATE $<TARGET_OBJECTS:taut> $<TARGET_OBJECTS:taut_secure>)
endif()

if(NOT PROJECT_IS_TOP_LEVEL AND NOT TAUT_INSTALL)
  set_target_properties(taut_c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
