file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
target_sources(taut PRIVATE ${sources})
target_include_directories(taut PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

if(TAUT_BUILD_TOOLS)
  add_subdirectory(tools)
  add_subdirectory(examples)
endif()
