#include "models/regressor/trend.h"

#include <cmath>
#include <vector>

#include "store/archive.h"

namespace askance {
namespace {

// The level is averaged over stretches of time.
constexpr Index kStretches = 60;
constexpr Index kMinStretches = 8;
constexpr Index kMinRowsAStretch = 4;
// A slope within this many standard errors of zero is not carried on, and a steeper one is shrunk.
constexpr double kSlopeErrors = 2;

struct Point {
  double time = 0;
  double level = 0;
  double rows = 0;
};

std::vector<Point> averaged(std::span<const double> times, std::span<const double> levels,
                            double origin) {
  double start = origin;
  Index rows = 0;
  for (const double time : times) {
    if (!(time <= origin)) continue;
    start = std::min(start, time);
    ++rows;
  }
  std::vector<Point> points(std::min(kStretches, rows / kMinRowsAStretch));
  if (points.empty() || start == origin) return {};
  for (size_t i = 0; i < times.size(); ++i) {
    if (!(times[i] <= origin)) continue;
    const double place = (times[i] - start) / (origin - start) * static_cast<double>(points.size());
    Point& point = points[std::min(static_cast<size_t>(place), points.size() - 1)];
    ++point.rows;
    point.time += (times[i] - point.time) / point.rows;
    point.level += (levels[i] - point.level) / point.rows;
  }
  std::erase_if(points, [](const Point& point) { return point.rows == 0; });
  return points;
}

// The mean squared change of the level over `lag` stretches, beyond the slope, and the mean time
// that it took. A stretch with few rows is noisy, and counts for little.
Point variogram(const std::vector<Point>& points, double slope, size_t lag) {
  Point mean;
  for (size_t i = lag; i < points.size(); ++i) {
    const Point& from = points[i - lag];
    const double time = points[i].time - from.time;
    const double weight = 1 / (1 / from.rows + 1 / points[i].rows);
    mean.rows += weight;
    mean.time += (time - mean.time) * weight / mean.rows;
    mean.level += (std::pow(points[i].level - from.level - slope * time, 2) - mean.level) * weight /
                  mean.rows;
  }
  return mean;
}

}  // namespace

// Noise adds the same to the variogram at every lag, and a walk adds in proportion to the lag, less
// what the fitted slope took up.
Trend Trend::of(std::span<const double> times, std::span<const double> levels, double origin) {
  const std::vector<Point> points = averaged(times, levels, origin);
  if (std::ssize(points) < kMinStretches) return {};
  Point centre;
  for (const Point& point : points) {
    centre.rows += point.rows;
    centre.time += (point.time - centre.time) * point.rows / centre.rows;
    centre.level += (point.level - centre.level) * point.rows / centre.rows;
  }
  double spread = 0;
  double slope = 0;
  for (const Point& point : points) {
    spread += point.rows * std::pow(point.time - centre.time, 2) / centre.rows;
    slope += point.rows * (point.time - centre.time) * (point.level - centre.level) / centre.rows;
  }
  slope /= spread;
  const double length = points.back().time - points[0].time;
  const Point near = variogram(points, slope, 1);
  const Point far = variogram(points, slope, std::max<size_t>(points.size() / 6, 3));
  const double walked = std::max(far.time * (1 - far.time / length) - near.time, near.time);
  const double diffusion = std::max(far.level - near.level, 0.0) / walked;
  const double noise = std::max(near.level - diffusion * near.time, 0.0) / 2;
  const double variance =
      1.2 * diffusion / length + noise / (spread * static_cast<double>(points.size()));
  const double trust = std::max(1 - kSlopeErrors * kSlopeErrors * variance / (slope * slope), 0.0);
  return trust > 0 ? Trend{trust * slope, trust * variance, diffusion} : Trend{0, 0, diffusion};
}

void Trend::serialize(const Node& node) {
  node.bounded("slope", slope, -1e30, 1e30);
  node.bounded("slope_variance", slope_variance, 0, 1e60);
  node.bounded("diffusion", diffusion, 0, 1e60);
}

}  // namespace askance
