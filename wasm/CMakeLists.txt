# The package's WebAssembly and its JavaScript glue. `npm run build:package` drives this.
if(NOT TARGET taut::lab)
  message(FATAL_ERROR "taut: the WebAssembly needs the scenario engine, and so nlohmann/json")
endif()

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
list(FILTER sources EXCLUDE REGEX "/messaging\\.cpp$")
add_library(taut_bindings OBJECT ${sources})
taut_target_defaults(taut_bindings)
set_target_properties(taut_bindings PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# The page has a budget for its size, so only what runs for each packet is compiled for speed.
target_compile_options(taut_bindings PUBLIC -Oz)
set_source_files_properties(bindings/hosts.cpp bindings/calls.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-flto;-msimd128")
file(GLOB seldom_run ../core/lab/src/lab.cpp ../core/lab/src/json/*.cpp
  ../core/lab/src/scenario/*.cpp ../core/src/base/setting_*.cpp ../core/src/wire/inspect.cpp
  ../core/src/wire/describe_*.cpp)
set_source_files_properties(${seldom_run} TARGET_DIRECTORY taut taut_lab
  PROPERTIES COMPILE_OPTIONS -Oz)
target_compile_options(taut_lab PRIVATE -Os -flto -msimd128)
target_compile_options(taut PRIVATE -Os -flto -msimd128)

# Compiles some of a library apart from the rest, as one unit with options of its own.
function(taut_compile_apart library name sources)
  set_source_files_properties(${sources} TARGET_DIRECTORY ${library} PROPERTIES HEADER_FILE_ONLY ON)
  add_library(${name} OBJECT ${sources})
  taut_target_defaults(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PRIVATE
    $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  target_compile_options(${name} PRIVATE -flto -msimd128 ${ARGN})
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

set(core ../core/src)
set(lab ../core/lab/src)

# What sets things up, or answers a rare event.
file(GLOB setup ${core}/base/endpoint.cpp ${core}/base/settings.cpp ${core}/base/swim_config.cpp
  ${core}/connection/handshake.cpp ${core}/node/engine_sealing.cpp ${core}/node/migration.cpp
  ${core}/node/node.cpp ${core}/node/node_settings.cpp ${core}/node/session.cpp
  ${core}/wire/table_message.cpp)
taut_compile_apart(taut taut_setup "${setup}" -Oz)
file(GLOB network_setup ${core}/sim/addressing.cpp ${core}/sim/mahimahi.cpp ${core}/sim/nat_box.cpp
  ${core}/sim/sim_net.cpp)
taut_compile_apart(taut taut_network_setup "${network_setup}" -Oz)
file(GLOB mesh_upkeep CONFIGURE_DEPENDS ${core}/swim/*.cpp ${core}/routing/*.cpp
  ${core}/services/*.cpp)
set(of_each_packet "swim|swim_receive|courier|prober|member_table|rumour_queue|post|relay|router")
list(FILTER mesh_upkeep EXCLUDE REGEX "/(${of_each_packet})\\.cpp$")
taut_compile_apart(taut taut_mesh_upkeep "${mesh_upkeep}" -Oz)
file(GLOB lab_setup ${lab}/engine/simulation.cpp ${lab}/engine/links.cpp ${lab}/engine/drops.cpp
  ${lab}/engine/hops.cpp ${lab}/engine/series.cpp ${lab}/engine/peer_trace.cpp
  ${lab}/mesh/mesh.cpp ${lab}/mesh/islands.cpp)
taut_compile_apart(taut_lab taut_lab_setup "${lab_setup}" -Oz)
file(GLOB textbook CONFIGURE_DEPENDS ${lab}/textbook/*.cpp)
taut_compile_apart(taut_lab taut_textbook "${textbook}" -Oz)

file(GLOB network CONFIGURE_DEPENDS ${core}/sim/*.cpp)
list(REMOVE_ITEM network ${network_setup})
taut_compile_apart(taut taut_network "${network}" -O2 -fno-unroll-loops)

# Calls cost more here than natively, and Clang's `flatten` goes one call deep. So the connection
# has far more inlined.
file(GLOB connection CONFIGURE_DEPENDS ${core}/base/*.cpp ${core}/wire/*.cpp ${core}/crypto/*.cpp
  ${core}/path/*.cpp ${core}/lanes/*.cpp ${core}/connection/*.cpp ${core}/node/*.cpp)
list(REMOVE_ITEM connection ${seldom_run} ${setup})
set(of_nodes "node[^/]*|links|migration|[^/]*gossip[^/]*|rout[^/]*|record|table_message")
set(now_and_then "handshake[^/]*|lifecycle|size_search|sender_sizing|[^/]*shedding|overload|triage|settings")
list(FILTER connection EXCLUDE REGEX "/(${of_nodes}|${now_and_then})\\.cpp$")
taut_compile_apart(taut taut_connection "${connection}" -O3 -mllvm=-inline-threshold=600)

# No binding reaches these.
file(GLOB reports CONFIGURE_DEPENDS ${core}/services/reports/*.cpp)
set_source_files_properties(${reports} TARGET_DIRECTORY taut PROPERTIES HEADER_FILE_ONLY ON)

target_include_directories(taut_bindings PUBLIC ../core/src)
target_link_libraries(taut_bindings PUBLIC taut::lab taut::taut embind)
target_link_options(taut_bindings PUBLIC -O2 -sBINARYEN_EXTRA_PASSES=-Os
  # The minimal runtime is handed the binary and loads nothing, so one build suits every host.
  -sMINIMAL_RUNTIME -sENVIRONMENT=web -sMODULARIZE -sEXPORT_ES6 -sFILESYSTEM=0
  # No eval, which a Content Security Policy would refuse.
  -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT
  -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sWASM_BIGINT)

# The same objects are linked twice. The page uses no topic or request, and its first load has no
# room for them.
function(taut_module name)
  add_executable(taut_wasm_${name} ${ARGN})
  taut_target_defaults(taut_wasm_${name})
  target_link_libraries(taut_wasm_${name} PRIVATE taut_bindings)
  set_target_properties(taut_wasm_${name} PROPERTIES OUTPUT_NAME glue SUFFIX .mjs
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${name})
endfunction()

taut_module(package bindings/messaging.cpp)
taut_module(page)
