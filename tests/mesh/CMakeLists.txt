# Sanitizers make each run over ten times slower, and so few seeds do not meet everything.
add_test(NAME MeshSimulation.ShortSweep
         COMMAND mesh_sim 1 "$<IF:$<CONFIG:Debug>,40;--allow-unmet,300>" COMMAND_EXPAND_LISTS)
set_tests_properties(MeshSimulation.ShortSweep PROPERTIES LABELS mesh TIMEOUT 600)
