if(NOT TAUT_LIBFUZZER)
  add_subdirectory(mesh)
endif()

# Nothing here is built unless it is asked for. An ordinary build still declares the sources, which
# tells clang-tidy and editors their flags.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(fuzz_support STATIC EXCLUDE_FROM_ALL ${support})
taut_target_defaults(fuzz_support)
target_include_directories(fuzz_support PUBLIC . ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(fuzz_support PUBLIC taut::taut)

# Makes the program `fuzz_<name>` from targets/<name>.cpp, linked to the other arguments.
function(taut_add_fuzzer name)
  add_library(fuzz_${name}_target OBJECT EXCLUDE_FROM_ALL targets/${name}.cpp)
  taut_target_defaults(fuzz_${name}_target)
  target_link_libraries(fuzz_${name}_target PUBLIC fuzz_support ${ARGN})

  add_executable(fuzz_${name} EXCLUDE_FROM_ALL entry.cpp)
  taut_target_defaults(fuzz_${name})
  target_compile_definitions(fuzz_${name} PRIVATE TAUT_FUZZ_TARGET=${name}_target)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_target)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

taut_add_fuzzer(decode)
taut_add_fuzzer(session)
taut_add_fuzzer(node)
taut_add_fuzzer(messaging)
taut_add_fuzzer(repair)

if(TARGET taut::secure)
  taut_add_fuzzer(secure taut::secure)
  target_include_directories(fuzz_secure_target PRIVATE ${PROJECT_SOURCE_DIR}/native/secure/src)
  taut_add_fuzzer(identity taut::secure)
  target_include_directories(fuzz_identity_target PRIVATE ${PROJECT_SOURCE_DIR}/native/secure/src
    ${PROJECT_SOURCE_DIR}/native/src)
endif()

if(TARGET taut::lab)
  find_package(nlohmann_json REQUIRED)
  taut_add_fuzzer(scenario taut::lab nlohmann_json::nlohmann_json)
  target_include_directories(fuzz_scenario_target PRIVATE ${PROJECT_SOURCE_DIR}/core/lab/src)
  target_compile_definitions(fuzz_scenario_target PRIVATE
    TAUT_EXAMPLE_SCENARIOS="${PROJECT_SOURCE_DIR}/docs/scenarios")
endif()
