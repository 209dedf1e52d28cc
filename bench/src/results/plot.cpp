#include "results/plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "results/table.h"

namespace taut::bench {
namespace {

constexpr double plot_width = 960;
constexpr double panel_height = 290;
constexpr double header_height = 62;

struct Look {
    const char* colour;
    const char* marker; ///< A path around the origin, so that colour is not the only cue.
};

// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::array<Look, 6> looks = {{
    {"#D55E00", "M-4-4h8v8h-8z"},
    {"#E69F00", "M0-5.5 5.5 0 0 5.5-5.5 0z"},
    {"#CC79A7", "M0 5 5-4h-10z"},
    {"#0072B2", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"},
    {"#009E73", "M-1.7-5h3.4v3.3h3.3v3.4h-3.3v3.3h-3.4v-3.3h-3.3v-3.4h3.3z"},
    {"#222222", "M-5-1h10v2h-10z"},
}};

/// Maps values to pixels. Its first and last ticks are its ends.
struct Axis {
    std::vector<double> ticks;
    bool logarithmic;
    double first_pixel;
    double last_pixel;

    double pixel(double value) const {
        const auto scale = [&](double v) { return logarithmic ? std::log(v) : v; };
        const double low = scale(ticks.front());
        const double share = (scale(value) - low) / (scale(ticks.back()) - low);
        return first_pixel + std::clamp(share, 0.0, 1.0) * (last_pixel - first_pixel);
    }
};

/// 1, 2, 5, 10, 20 and so on, from the last at or below `low` to the first above `high`.
std::vector<double> round_numbers(double low, double high) {
    std::vector<double> ticks;
    for (int exponent = -2; ticks.empty() || ticks.back() <= high; ++exponent) {
        for (const double digit : {1, 2, 5}) {
            const double tick = digit * std::pow(10.0, exponent);
            if (tick <= low) {
                ticks.clear();
            }
            if (ticks.empty() || ticks.back() <= high) {
                ticks.push_back(tick);
            }
        }
    }
    return ticks;
}

std::vector<double> even_ticks(double low, double high) {
    const double least_step = std::max((high - low) / 6, 0.02);
    const double step = round_numbers(least_step, least_step).back();
    const double first = std::floor(low / step);
    std::vector<double> ticks;
    while (ticks.size() < 2 || ticks.back() < high - step / 100) {
        ticks.push_back((first + static_cast<double>(ticks.size())) * step);
    }
    return ticks;
}

/// The least and greatest finite values of one coordinate.
std::pair<double, double> extent(const Panel& panel, double PlotPoint::* coordinate) {
    std::vector<double> values;
    for (const Series& series : panel.series) {
        for (const PlotPoint& point : series.points) {
            if (std::isfinite(point.*coordinate)) {
                values.push_back(point.*coordinate);
            }
        }
    }
    std::sort(values.begin(), values.end());
    return values.empty() ? std::pair{1.0, 2.0} : std::pair{values.front(), values.back()};
}

class Canvas {
public:
    explicit Canvas(const Plot& plot) : plot_(plot) { svg_ << std::fixed << std::setprecision(1); }

    std::string render();

private:
    void draw_legend();
    void draw_panel(const Panel& panel, double left, double top);
    void draw_series(const Series& series, const Axis& x, const Axis& y);
    const Look& look_of(const std::string& label) const;
    void marker(double x, double y, const char* colour, const char* path);
    void grid_line(double x1, double y1, double x2, double y2);
    void text(double x, double y, const std::string& words, const std::string& attributes);

    const Plot& plot_;
    bool is_timeline_ = plot_.style == PlotStyle::Timeline;
    std::size_t panels_abreast_ = is_timeline_ ? 1 : 3;
    double panel_width_ = plot_width / static_cast<double>(panels_abreast_);
    std::ostringstream svg_;
};

std::string Canvas::render() {
    const std::size_t lines = (plot_.panels.size() + panels_abreast_ - 1) / panels_abreast_;
    svg_ << "<svg xmlns='http://www.w3.org/2000/svg' role='img' viewBox='0 0 " << plot_width << ' '
         << header_height + panel_height * static_cast<double>(lines)
         << "' font-family='sans-serif' font-size='12' fill='#222'>\n<title>" << plot_.title
         << "</title>\n<rect width='100%' height='100%' fill='#fff'/>\n";
    text(16, 24, plot_.title, "font-size='16' font-weight='bold'");
    draw_legend();
    for (std::size_t i = 0; i < plot_.panels.size(); ++i) {
        const std::size_t line = i / panels_abreast_;
        draw_panel(plot_.panels[i], panel_width_ * static_cast<double>(i % panels_abreast_),
                   header_height + panel_height * static_cast<double>(line));
    }
    svg_ << "</svg>\n";
    return svg_.str();
}

void Canvas::draw_legend() {
    double x = 22;
    for (const std::string& label : plot_.legend) {
        marker(x, 44, look_of(label).colour, look_of(label).marker);
        text(x + 11, 48, label, "");
        x += 36 + 6.5 * static_cast<double>(label.size());
    }
    if (!is_timeline_) {
        text(x, 48, "↑ stalled", "");
    }
}

void Canvas::draw_panel(const Panel& panel, double left, double top) {
    const auto [x_low, x_high] = extent(panel, &PlotPoint::x);
    const auto [y_low, y_high] = extent(panel, &PlotPoint::y);
    const Axis x{even_ticks(x_low, x_high), false, left + 66, left + panel_width_ - 18};
    const Axis y{is_timeline_ ? even_ticks(0, y_high) : round_numbers(y_low, y_high), !is_timeline_,
                 top + panel_height - 48, top + 34};
    const double middle = (x.first_pixel + x.last_pixel) / 2;

    text(left + panel_width_ / 2 + 6, top + 18, panel.title,
         "text-anchor='middle' font-weight='bold'");
    text(middle, y.first_pixel + 35, plot_.x_label, "text-anchor='middle'");
    text(-(y.first_pixel + y.last_pixel) / 2, left + 18,
         panel.y_label.empty() ? plot_.y_label : panel.y_label,
         "text-anchor='middle' transform='rotate(-90)'");
    for (const double tick : x.ticks) {
        grid_line(x.pixel(tick), y.first_pixel, x.pixel(tick), y.last_pixel);
        text(x.pixel(tick), y.first_pixel + 17, field(tick), "text-anchor='middle'");
    }
    for (const double tick : y.ticks) {
        grid_line(x.first_pixel, y.pixel(tick), x.last_pixel, y.pixel(tick));
        text(x.first_pixel - 8, y.pixel(tick) + 4, field(tick), "text-anchor='end'");
    }
    for (const Series& series : panel.series) {
        draw_series(series, x, y);
    }
}

void Canvas::draw_series(const Series& series, const Axis& x, const Axis& y) {
    const Look& look = look_of(series.label);
    svg_ << "<polyline fill='none' stroke-width='1.8' stroke='" << look.colour << "' points='";
    for (const PlotPoint& point : series.points) {
        if (std::isfinite(point.y)) {
            svg_ << x.pixel(point.x) << ',' << y.pixel(point.y) << ' ';
        }
    }
    svg_ << "'/>\n";
    if (is_timeline_) {
        // A few markers tell the lines apart without their colours.
        for (std::size_t i = 3 * static_cast<std::size_t>(&look - looks.data());
             i < series.points.size(); i += 20) {
            marker(x.pixel(series.points[i].x), y.pixel(series.points[i].y), look.colour,
                   look.marker);
        }
        return;
    }

    double noted_x = -100;
    double noted_y = -100;
    for (const PlotPoint& point : series.points) {
        const double at_x = x.pixel(point.x);
        const double at_y = y.pixel(point.y);
        marker(at_x, at_y, look.colour,
               std::isfinite(point.y) ? look.marker : "M0-8 6-1H2v8h-4v-8h-4z");
        const bool has_room = std::abs(at_x - noted_x) > 24 || std::abs(at_y - noted_y) > 12;
        if (!point.note.empty() && has_room) {
            text(at_x + 5, at_y - 6, point.note, "font-size='10'");
            noted_x = at_x;
            noted_y = at_y;
        }
    }
}

const Look& Canvas::look_of(const std::string& label) const {
    const auto place = std::find(plot_.legend.begin(), plot_.legend.end(), label);
    return looks.at(static_cast<std::size_t>(place - plot_.legend.begin()));
}

void Canvas::marker(double x, double y, const char* colour, const char* path) {
    svg_ << "<path transform='translate(" << x << ' ' << y << ")' fill='" << colour << "' d='"
         << path << "'/>\n";
}

void Canvas::grid_line(double x1, double y1, double x2, double y2) {
    svg_ << "<path stroke='#ddd' d='M" << x1 << ' ' << y1 << 'L' << x2 << ' ' << y2 << "'/>\n";
}

void Canvas::text(double x, double y, const std::string& words, const std::string& attributes) {
    svg_ << "<text x='" << x << "' y='" << y << "' " << attributes << '>' << words << "</text>\n";
}

} // namespace

std::string render_svg(const Plot& plot) {
    return Canvas(plot).render();
}

} // namespace taut::bench
