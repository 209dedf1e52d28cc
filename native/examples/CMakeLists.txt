add_executable(telemetry telemetry.cpp)
taut_target_defaults(telemetry)
target_link_libraries(telemetry PRIVATE taut::taut)

# A library of its own, so that the same queue runs on sockets and in the simulator.
add_library(taut_example_queue STATIC delivery_queue.cpp)
taut_target_defaults(taut_example_queue)
target_include_directories(taut_example_queue PUBLIC .)
target_link_libraries(taut_example_queue PUBLIC taut::taut)

add_executable(delivery_queue delivery_queue_main.cpp)
taut_target_defaults(delivery_queue)
target_link_libraries(delivery_queue PRIVATE taut_example_queue)
