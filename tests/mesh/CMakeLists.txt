# Sanitizers make each run over ten times slower, and so few seeds do not meet everything.
add_test(NAME MeshSimulation.ShortSweep
         COMMAND mesh_sim 1 "$<IF:$<CONFIG:Debug>,40;--allow-unmet,1500>" COMMAND_EXPAND_LISTS)
set_tests_properties(MeshSimulation.ShortSweep PROPERTIES LABELS mesh TIMEOUT 600)

add_test(NAME MeshSimulation.Topics COMMAND mesh_sim 1 $<IF:$<CONFIG:Debug>,10,150> --topics)
set_tests_properties(MeshSimulation.Topics PROPERTIES LABELS mesh TIMEOUT 600)

if(TARGET taut::secure)
  foreach(seal key identities)
    add_test(NAME MeshSimulation.Sealed/${seal}
             COMMAND mesh_sim 1 $<IF:$<CONFIG:Debug>,8,60> --${seal} --allow-unmet)
    set_tests_properties(MeshSimulation.Sealed/${seal} PROPERTIES LABELS mesh TIMEOUT 600)
  endforeach()
endif()
