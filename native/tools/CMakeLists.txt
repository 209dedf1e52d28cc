file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
add_library(taut_tool_common STATIC ${sources})
taut_target_defaults(taut_tool_common)
target_include_directories(taut_tool_common PUBLIC . ../src)
target_compile_definitions(taut_tool_common PUBLIC TAUT_VERSION="${PROJECT_VERSION}")
target_link_libraries(taut_tool_common PUBLIC taut::taut)

find_package(CLI11 2 QUIET)
if(NOT CLI11_FOUND)
  message(STATUS "taut: CLI11 not found, so the programs are left out")
  return()
endif()

find_package(nlohmann_json QUIET)
if(TARGET taut::lab)
  file(GLOB sources CONFIGURE_DEPENDS taut/*.cpp)
  add_executable(taut_cli ${sources})
  taut_target_defaults(taut_cli)
  set_target_properties(taut_cli PROPERTIES OUTPUT_NAME taut)
  target_link_libraries(taut_cli PRIVATE taut_tool_common CLI11::CLI11 nlohmann_json::nlohmann_json
                        taut::lab)
else()
  message(STATUS "taut: nlohmann/json not found, so the taut program is left out")
endif()

if(NOT Sodium_FOUND)
  message(STATUS "taut: libsodium not found, so send_file and recv_file are left out")
  return()
endif()
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS file/*.cpp)
add_library(taut_file_transfer STATIC ${sources})
taut_target_defaults(taut_file_transfer)
target_compile_definitions(taut_file_transfer PUBLIC _FILE_OFFSET_BITS=64)
target_link_libraries(taut_file_transfer
  PUBLIC taut_tool_common Sodium::sodium Threads::Threads
  PRIVATE CLI11::CLI11)

foreach(program send_file recv_file)
  add_executable(${program} ${program}.cpp)
  taut_target_defaults(${program})
  target_link_libraries(${program} PRIVATE taut_file_transfer)
endforeach()
