taut_add_tests(taut::taut)
target_sources(membership_tests PRIVATE rig/cluster.cpp rig/trials.cpp)
