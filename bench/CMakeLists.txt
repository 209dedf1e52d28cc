add_subdirectory(endurance)
add_subdirectory(membership)
add_subdirectory(micro)

find_package(CLI11 2 QUIET)
if(NOT TARGET taut_tool_common OR NOT CLI11_FOUND)
  message(STATUS "taut: taut_bench needs Linux, the programs and CLI11, so it is left out")
  return()
endif()

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp)
add_library(taut_bench_parts STATIC ${sources})
taut_target_defaults(taut_bench_parts)
target_include_directories(taut_bench_parts PUBLIC src ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(taut_bench_parts PUBLIC taut_tool_common Threads::Threads)
set_source_files_properties(src/commands/logbook.cpp PROPERTIES COMPILE_DEFINITIONS
  "TAUT_BUILD_DESCRIPTION=\"${CMAKE_CXX_COMPILER_ID} C++ ${CMAKE_CXX_COMPILER_VERSION} $<CONFIG>\"")

find_path(ENET_INCLUDE_DIR enet/enet.h)
find_library(ENET_LIBRARY enet)
if(ENET_INCLUDE_DIR AND ENET_LIBRARY)
  target_compile_definitions(taut_bench_parts PRIVATE TAUT_HAVE_ENET)
  target_include_directories(taut_bench_parts SYSTEM PRIVATE ${ENET_INCLUDE_DIR})
  target_link_libraries(taut_bench_parts PRIVATE ${ENET_LIBRARY})
else()
  message(STATUS "taut: ENet not found, so taut_bench will skip it")
endif()

if(TARGET taut::secure)
  set_source_files_properties(src/pipes/taut_pipe.cpp PROPERTIES COMPILE_DEFINITIONS TAUT_HAVE_SECURE)
  target_link_libraries(taut_bench_parts PRIVATE taut::secure)
endif()

add_executable(taut_bench src/main.cpp)
taut_target_defaults(taut_bench)
target_link_libraries(taut_bench PRIVATE taut_bench_parts CLI11::CLI11)

add_subdirectory(zenoh)
