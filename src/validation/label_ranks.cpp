#include "validation/label_ranks.h"

#include <numeric>

#include "store/archive.h"
#include "validation/splits.h"

namespace askance {
namespace {

// They resolve a p-value of 0.0001, and a class's coverage to a percent. More only enlarge the
// file.
constexpr size_t kMaxScores = 10'000;
constexpr size_t kMaxClassScores = 1000;
// Above every score, so that a list which holds only this rules nothing out.
constexpr double kHighestScore = 1e300;

Calibrator ranks_of(std::vector<double> scores, size_t most) {
  scores.resize(std::clamp<size_t>(scores.size(), 1, most), kHighestScore);
  return Calibrator(std::move(scores));
}

}  // namespace

LabelRanks::LabelRanks(const HeldOutLogits& held_out, std::span<const double> clean,
                       const ClassCalibration& calibration, Random random) {
  std::vector<Index> rows(clean.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<double> all;
  std::vector<double> genuine;
  std::vector<std::vector<double>> of_class(held_out.logits[0].rows);
  for (const Index row : resample(rows, held_out.weights, std::ssize(rows), random)) {
    all.push_back(-std::log(calibration.with_noise(clean[row])));
    of_class[held_out.labels[row]].push_back(all.back());
    if (calibration.chance_genuine(clean[row]) >= 0.5) genuine.push_back(all.back());
  }
  all_ = ranks_of(std::move(all), kMaxScores);
  genuine_ = ranks_of(std::move(genuine), kMaxScores);
  for (std::vector<double>& scores : of_class)
    of_class_.push_back(ranks_of(std::move(scores), kMaxClassScores));
}

double LabelRanks::among_all(double chance) const { return all_.p_value(-std::log(chance)); }

double LabelRanks::among_class(Index label, double chance) const {
  return of_class_[label].p_value(-std::log(chance));
}

double LabelRanks::p_value(In<double> clean, Index label,
                           const ClassCalibration& calibration) const {
  const double own = label < clean.rows ? *clean[label] : 0;
  double tail = 0;
  for (Index k = 0; k < clean.rows; ++k) tail += *clean[k] <= own ? *clean[k] : 0;
  return std::max(genuine_.p_value(-std::log(calibration.with_noise(own))), std::min(tail, 1.0));
}

void LabelRanks::serialize(const Node& node, Index classes) {
  all_.serialize(node.child("all"));
  genuine_.serialize(node.child("genuine"));
  node.list("classes", of_class_, classes,
            [](const Node& item, Calibrator& ranks) { ranks.serialize(item); });
  require(std::ssize(of_class_) == classes,
          "the model file is damaged: a class lacks its calibration");
}

}  // namespace askance
