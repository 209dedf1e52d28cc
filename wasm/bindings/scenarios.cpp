#include <emscripten/bind.h>
#include <emscripten/heap.h>
#include <malloc.h>

#include <memory>
#include <string>

#include "boundary.h"
#include "taut/lab.h"

namespace taut::wasm {
namespace {

using lab::Simulation;

val validate(const std::string& scenario) {
    return attempt([&] { return lab::validate(scenario); });
}

val run(const std::string& scenario, const std::string& options) {
    return attempt([&] { return lab::run(scenario, options); });
}

val sweep(const std::string& scenario, const std::string& plan, const val& on_row) {
    return attempt([&] {
        lab::sweep(scenario, plan, [&](std::string_view row, std::size_t done, std::size_t total) {
            call(on_row, std::string(row), static_cast<double>(done), static_cast<double>(total));
        });
    });
}

// Embind frees a shared_ptr when its handle is collected, so a forgotten simulation is no leak.
val start_simulation(const std::string& scenario, const std::string& options) {
    return attempt([&] { return std::make_shared<Simulation>(scenario, options); });
}

double simulation_now_ms(const Simulation& simulation) {
    return to_ms(simulation.now());
}

double simulation_duration_ms(const Simulation& simulation) {
    return to_ms(simulation.duration());
}

val advance(Simulation& simulation, double ms) {
    return attempt([&] {
        simulation.advance(from_ms(ms, "ms"));
        return simulation.drain_events();
    });
}

val act(Simulation& simulation, const std::string& action) {
    return attempt([&] { simulation.act(action); });
}

template <std::string (Simulation::*query)() const>
val ask(const Simulation& simulation) {
    return attempt([&] { return (simulation.*query)(); });
}

double reserved_bytes() {
    return static_cast<double>(emscripten_get_heap_size());
}

double used_bytes() {
    return static_cast<double>(mallinfo().uordblks);
}

} // namespace

EMSCRIPTEN_BINDINGS(scenarios) {
    emscripten::function("validate", &validate);
    emscripten::function("run", &run);
    emscripten::function("sweep", &sweep);
    emscripten::function("startSimulation", &start_simulation);
    emscripten::function("reservedBytes", &reserved_bytes);
    emscripten::function("usedBytes", &used_bytes);

    emscripten::class_<Simulation>("Simulation")
        .smart_ptr<std::shared_ptr<Simulation>>("SimulationPointer")
        .function("nowMs", &simulation_now_ms)
        .function("durationMs", &simulation_duration_ms)
        .function("advance", &advance)
        .function("act", &act)
        .function("report", &ask<&Simulation::report>)
        .function("views", &ask<&Simulation::views>)
        .function("scenario", &ask<&Simulation::scenario>);
}

} // namespace taut::wasm
