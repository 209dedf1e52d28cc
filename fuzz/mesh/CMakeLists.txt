file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mesh_sim ${sources})
taut_target_defaults(mesh_sim)
set_target_properties(mesh_sim PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# For the seeded generator alone: the protocol is reached through its public headers.
target_include_directories(mesh_sim PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(mesh_sim PRIVATE taut::taut)
