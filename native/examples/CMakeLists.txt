add_library(taut_example_arguments STATIC arguments.cpp)
taut_target_defaults(taut_example_arguments)
target_link_libraries(taut_example_arguments PUBLIC taut::taut)
if(TARGET taut::secure)
  target_link_libraries(taut_example_arguments PRIVATE taut::secure)
  target_compile_definitions(taut_example_arguments PRIVATE TAUT_HAVE_SECURE)
endif()

add_executable(telemetry telemetry.cpp)
taut_target_defaults(telemetry)
target_link_libraries(telemetry PRIVATE taut_example_arguments)

# A library of its own, so that the same queue runs on sockets and in the simulator.
add_library(taut_example_queue STATIC delivery_queue.cpp)
taut_target_defaults(taut_example_queue)
target_include_directories(taut_example_queue PUBLIC .)
target_link_libraries(taut_example_queue PUBLIC taut::taut)

add_executable(delivery_queue delivery_queue_main.cpp)
taut_target_defaults(delivery_queue)
target_link_libraries(delivery_queue PRIVATE taut_example_queue taut_example_arguments)

if(TARGET taut::secure)
  add_executable(fleet_robot fleet/robot.cpp)
  taut_target_defaults(fleet_robot)
  target_link_libraries(fleet_robot PRIVATE taut::secure)
endif()
