file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(taut ${sources})
add_library(taut::taut ALIAS taut)
taut_target_defaults(taut)
taut_compile_together(taut src/connection src/base src/wire src/crypto src/path src/repair src/lanes
                      src/node)
taut_compile_together(taut src/swim src/routing src/services)
# Apart, so that a program without topics or requests links none of it.
taut_compile_together(taut src/services/messaging src/wire/messaging)
taut_compile_together(taut src/sim)
set_target_properties(taut PROPERTIES POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Without this, position-independent code stops GCC from inlining within a source file.
target_compile_options(taut PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_include_directories(taut
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src)
