taut_add_tests(taut::taut)
target_sources(routes_tests PRIVATE ../membership/rig/cluster.cpp)
