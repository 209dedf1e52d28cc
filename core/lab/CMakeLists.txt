find_package(nlohmann_json 3.11 QUIET)
if(NOT nlohmann_json_FOUND)
  message(STATUS "taut: nlohmann/json not found, so the scenario engine is left out")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(taut_lab STATIC ${sources})
add_library(taut::lab ALIAS taut_lab)
taut_target_defaults(taut_lab)
foreach(folder IN ITEMS engine mesh scenario tcp textbook)
  taut_compile_together(taut_lab src/${folder})
endforeach()
target_include_directories(taut_lab
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src ../src)
target_link_libraries(taut_lab PUBLIC taut::taut PRIVATE nlohmann_json::nlohmann_json)
