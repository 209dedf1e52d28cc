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
    std::string y_label{}; ///< In place of the plot's.
};

enum class PlotStyle : bool {
    /// Marked points, three panels abreast, and a logarithmic y axis. An infinite y is drawn as an
    /// arrow at the top.
    Points,
    /// Bare lines, in panels of full width, and a y axis from zero.
    Timeline,
};

struct Plot {
    std::string title;
    std::string x_label;
    std::string y_label;
    std::vector<std::string> legend;
    std::vector<Panel> panels{};
    PlotStyle style = PlotStyle::Points;
};

/// Labels must hold no markup.
std::string render_svg(const Plot& plot);

} // namespace taut::bench
