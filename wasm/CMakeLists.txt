# The package's WebAssembly and its JavaScript glue. `npm run build:package` drives this.
if(NOT TARGET taut::lab)
  message(FATAL_ERROR "taut: the WebAssembly needs the scenario engine, and so nlohmann/json")
endif()

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
add_executable(taut_wasm ${sources})
taut_target_defaults(taut_wasm)
set_target_properties(taut_wasm PROPERTIES OUTPUT_NAME glue SUFFIX .mjs)
# The page has a budget for its size, so only what runs for each packet is compiled for speed.
target_compile_options(taut_wasm PRIVATE -Oz)
file(GLOB readers ../core/lab/src/lab.cpp ../core/lab/src/json/*.cpp ../core/lab/src/scenario/*.cpp)
set_source_files_properties(${readers} TARGET_DIRECTORY taut_lab PROPERTIES COMPILE_OPTIONS -Oz)
target_compile_options(taut_lab PRIVATE -O2 -flto -msimd128)
target_compile_options(taut PRIVATE -O3 -flto -msimd128)
target_link_libraries(taut_wasm PRIVATE taut::lab taut::taut embind)
target_link_options(taut_wasm PRIVATE -O2
  # The minimal runtime is handed the binary and loads nothing, so one build suits every host.
  -sMINIMAL_RUNTIME -sENVIRONMENT=web -sMODULARIZE -sEXPORT_ES6 -sFILESYSTEM=0
  # No eval, which a Content Security Policy would refuse.
  -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT
  -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sWASM_BIGINT)
