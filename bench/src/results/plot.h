#pragma once

#include <string>
#include <vector>

namespace taut::bench {

struct PlotPoint {
    double x;
    double y;
    std::string note{}; ///< Written beside it.
};

/// A line through its points. Series with the same label look the same in every panel.
struct Series {
    std::string label;
    std::vector<PlotPoint> points{};
};

struct Panel {
    std::string title;
    std::vector<Series> series{};
};

/// Panels three abreast, with a linear x axis and a logarithmic y axis. An infinite y is drawn
/// as an arrow at the top.
struct Plot {
    std::string title;
    std::string x_label;
    std::string y_label;
    std::vector<std::string> legend;
    std::vector<Panel> panels{};
};

/// Labels must hold no markup.
std::string render_svg(const Plot& plot);

} // namespace taut::bench
