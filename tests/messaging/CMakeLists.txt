taut_add_tests(taut::taut)
target_sources(messaging_tests PRIVATE ../membership/rig/cluster.cpp)
