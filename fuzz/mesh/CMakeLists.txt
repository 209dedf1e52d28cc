file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mesh_sim ${sources})
taut_target_defaults(mesh_sim)
set_target_properties(mesh_sim PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# For the seeded generator alone: the protocol is reached through its public headers.
set(core ${PROJECT_SOURCE_DIR}/core)
target_include_directories(mesh_sim PRIVATE ${core}/src)

# As a bare file, since the target would bring its own core with it.
if(TARGET taut::secure)
  add_dependencies(mesh_sim taut_secure)
  target_compile_definitions(mesh_sim PRIVATE TAUT_MESH_SEALS)
  target_include_directories(mesh_sim PRIVATE
    ${PROJECT_SOURCE_DIR}/native/secure/include ${Sodium_INCLUDE_DIR})
  target_link_libraries(mesh_sim PRIVATE $<TARGET_LINKER_FILE:taut_secure> ${Sodium_LIBRARY}
    $<TARGET_PROPERTY:taut_secure,TAUT_AES_LIBRARY>)
endif()

if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  target_link_libraries(mesh_sim PRIVATE taut::taut)
  return()
endif()

# An optimised build has no assertions, so the simulation gets a core of its own that does.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${core}/src/*.cpp)
add_library(taut_asserting STATIC ${sources} ${core}/portable_medium.cpp)
taut_target_defaults(taut_asserting)
set_target_properties(taut_asserting PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(taut_asserting PUBLIC ${core}/include PRIVATE ${core}/src)
target_compile_options(taut_asserting PUBLIC -UNDEBUG)
target_link_libraries(mesh_sim PRIVATE taut_asserting)
