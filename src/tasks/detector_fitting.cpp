#include <numeric>

#include "compute/scratch.h"
#include "gp/kmeans.h"
#include "models/detector/gross_outliers.h"
#include "table/row_groups.h"
#include "tasks/fitted_detector.h"
#include "validation/splits.h"

namespace askance {
namespace {

// A large table's other rows, up to this many times the sample, make its p-values finer.
constexpr Index kCalibrationSamples = 3;
// An exponential tail needs no more scores than this.
constexpr Index kMaxTailScores = 5000;
constexpr double kRememberedShare = 0.1;
// The views that a contaminated fit keeps do not learn from the rows below this p-value.
constexpr double kSuspectAlpha = 0.01;
// A confirmed row gets no larger a p-value than this, so it is flagged at any usual alpha.
constexpr double kConfirmedAlpha = 0.001;
// A fit on fewer rows is too short to share among threads, so its folds run side by side.
constexpr Index kSmallFit = 4000;

template <class Value>
std::vector<Value> picked(const std::vector<Value>& values, std::span<const Index> rows) {
  std::vector<Value> out(values.empty() ? 0 : rows.size());
  for (size_t i = 0; i < out.size(); ++i) out[i] = values[rows[i]];
  return out;
}

void check(const Dataset& data) {
  const Index rows = data.table.rows();
  require(data.weights.empty(), "a Detector takes no weights");
  require(data.groups.empty() || std::ssize(data.groups) == rows, "there are ", data.groups.size(),
          " groups for ", rows, " rows");
  require(data.target.empty() || std::ssize(data.target) == rows, "there are ", data.target.size(),
          " labels for ", rows, " rows");
  for (Index row = 0; row < std::ssize(data.target); ++row) {
    const double label = data.target[row];
    if (label == 0 || label == 1 || std::isnan(label)) continue;
    throw InputError(
        sentence("the label of ", row_name(row), " is ", label,
                 "; use 1 for an anomaly, 0 for an ordinary row, or leave it missing"));
  }
}

// The steps of a fit, and what they pass on. Rows are positions in the sample.
class DetectorFitting {
 public:
  DetectorFitting(FittedDetector& model, const Dataset& data, ThreadPool& pool)
      : model_(model), data_(data), pool_(pool), random_(model.options.seed) {}

  std::vector<double> run() {
    model_.map = FeatureMap(Schema(data_.table, model_.options, {}, random_.fork(0), pool_));
    draw_sample();
    recipe_.emplace(model_.options, rows(), model_.variables.size());
    const std::vector<Split> folds = group_splits(groups_, recipe_->folds, rows(), random_.fork(2));
    const std::vector<Split> past = backtests(times_, recipe_->origins, random_.fork(3));
    pool_.expect(static_cast<double>(folds.size() + past.size()) + (recipe_->refits ? 1 : 0));

    const Matrix<float> view_scores = score_held_out(folds, !recipe_->refits);
    model_.pooling = Pooling(pick_columns(view_scores, calibrating_), *recipe_);
    scores_.resize(rows());
    model_.pooling.pool(scores_.data(), view_scores);
    calibrate(picked(scores_, calibrating_));
    if (recipe_->refits) refit();
    if (!labels_.empty()) learn_from_labels(folds);
    if (!past.empty()) calibrate_later_rows(past);
    if (!recipe_->contaminated) calibrate_further();
    remember();
    return recipe_->contaminated ? training_scores() : std::vector<double>();
  }

 private:
  Index rows() const { return std::ssize(sampled_); }
  bool is_confirmed(Index row) const { return !labels_.empty() && labels_[row] == 1; }
  bool is_accepted(Index row) const { return !labels_.empty() && labels_[row] == 0; }

  // Of a large table, the reviewed rows and then random ones.
  void draw_sample() {
    const Schema& schema = model_.map.schema();
    const Index most = DetectorRecipe::max_rows(schema.features());
    std::vector<Index> drawn = random_.fork(1).choose(
        data_.target.empty() ? (1 + kCalibrationSamples) * most : data_.table.rows(),
        data_.table.rows());
    if (!data_.target.empty() && std::ssize(drawn) > most)
      std::stable_partition(drawn.begin(), drawn.end(),
                            [&](Index row) { return !std::isnan(data_.target[row]); });
    const Index count = std::min(most, std::ssize(drawn));
    sampled_ = picked(drawn, random_.fork(4).choose(count, count));
    spare_.assign(drawn.begin() + count,
                  drawn.begin() + std::min(std::ssize(drawn), (1 + kCalibrationSamples) * most));
    labels_ = picked(data_.target, sampled_);
    if (std::ranges::all_of(labels_, [](double label) { return std::isnan(label); }))
      labels_.clear();

    const MatchedTable table(schema, data_.table.select(sampled_));
    const Matrix<double> cells(schema.used_count(), count);
    hashes_.resize(count);
    pool_.for_ranges(count, kTileRows, [&](Index first, Index size) {
      copy(cells.col_range(first, size), table.cells(first, size));
      hash_rows(&hashes_[first], cells.col_range(first, size));
    });
    ordering_ = ordering_column(schema, table);
    if (ordering_ >= 0) times_.assign(cells[ordering_], cells[ordering_] + count);
    model_.variables =
        Variables(schema, cells, ordering_, DetectorRecipe::scale_trim(model_.options), pool_);
    values_ = Matrix<float>(model_.variables.size(), count);
    pool_.for_ranges(count, 4 * kTileRows, [&](Index first, Index size) {
      model_.variables.compute(values_.col_range(first, size), cells.col_range(first, size));
    });
    groups_ = group_keys(table, {}, picked(data_.groups, sampled_), pool_);
    model_.variables.hide_lone_levels(values_, schema, groups_);

    // A row counts once, however often it was copied.
    copies_ = data_.groups.empty() ? groups_ : group_keys(table, {}, {}, pool_);
    for (Index row = 0; row < count; ++row) {
      if (copies_[row] == static_cast<uint64_t>(row) && !is_confirmed(row))
        calibrating_.push_back(row);
    }
    require(calibrating_.size() >= 1,
            "every row is labelled as an anomaly, so none shows what is normal");
  }

  Views fit_views(std::vector<Index> training, bool kept, Random random) const {
    if (!std::ranges::all_of(training, [&](Index row) { return is_confirmed(row); }))
      std::erase_if(training, [&](Index row) { return is_confirmed(row); });
    Views views(model_.variables, values_, training, *recipe_, kept, random, pool_);
    pool_.advance(1);
    return views;
  }

  // (kViewScores, rows): the scores of each split's held-out rows, by views of its training rows.
  Matrix<float> score_held_out(const std::vector<Split>& splits, bool keeps_first) {
    Matrix<float> scores(kViewScores, rows());
    const auto score_split = [&](Index k) {
      const bool kept = keeps_first && k == 0;
      Views views = fit_views(splits[k].training, kept, random_.fork(5).fork(k));
      const std::span<const Index> held = splits[k].held_out;
      pool_.for_ranges(
          std::ssize(held), views.tile_rows(std::ssize(held)), [&](Index first, Index count) {
            const View<float> tile = scratch<float>(kViewScores, count);
            views.score(tile, model_.variables, pick_columns(values_, held.subspan(first, count)));
            for (Index view = 0; view < kViewScores; ++view) {
              for (Index i = 0; i < count; ++i) scores[view][held[first + i]] = tile[view][i];
            }
          });
      if (kept) model_.views = std::move(views);
    };
    if (rows() < kSmallFit) {
      pool_.for_each(std::ssize(splits), score_split);
    } else {
      for (Index k = 0; k < std::ssize(splits); ++k) score_split(k);
    }
    return scores;
  }

  void calibrate(std::vector<double> scores) {
    if (recipe_->contaminated) scores.resize(std::min(std::ssize(scores), kMaxTailScores));
    model_.calibrator = recipe_->contaminated
                            ? Calibrator::with_tail(std::move(scores), recipe_->min_decay)
                            : Calibrator(std::move(scores));
  }

  void refit() {
    std::vector<Index> training;
    const double bar =
        recipe_->contaminated ? model_.calibrator.threshold(kSuspectAlpha) : INFINITY;
    for (Index row = 0; row < rows(); ++row) {
      if (scores_[row] <= bar || is_accepted(row)) training.push_back(row);
    }
    model_.views = fit_views(std::move(training), true, random_.fork(6));
  }

  // An unreviewed row is adjusted by trees that did not take it for ordinary. A reviewed one ends
  // on its reviewer's side of the threshold.
  void learn_from_labels(const std::vector<Split>& folds) {
    const std::vector<double> plain = scores_;
    // Among normal rows, the strangest hundredth are no findings.
    const double finding =
        model_.calibrator.threshold(recipe_->contaminated ? kSuspectAlpha : kConfirmedAlpha);
    std::vector<Index> all(rows());
    std::iota(all.begin(), all.end(), 0);
    pool_.for_each(std::ssize(folds) + 1, [&](Index k) {
      const auto fit_on = [&](std::span<const Index> training) {
        return Feedback(model_.variables, values_, plain, labels_, training, finding,
                        random_.fork(7).fork(k));
      };
      if (k == std::ssize(folds)) {
        model_.feedback = fit_on(all);
        return;
      }
      const std::vector<Index>& held = folds[k].held_out;
      std::vector<Index> training = folds[k].training;
      if (recipe_->contaminated)
        std::ranges::copy_if(held, std::back_inserter(training),
                             [&](Index row) { return !std::isnan(labels_[row]); });
      std::vector<double> adjusted = picked(plain, held);
      fit_on(training).adjust(adjusted.data(), pick_columns(values_, held));
      for (size_t i = 0; i < held.size(); ++i) scores_[held[i]] = adjusted[i];
    });
    calibrate(picked(scores_, calibrating_));
    const double flagged = model_.calibrator.threshold(kConfirmedAlpha);
    const double ordinary = model_.calibrator.quantile(1 - kRememberedShare);
    for (Index row = 0; row < rows(); ++row) {
      if (is_confirmed(row))
        scores_[row] = std::max(scores_[row], std::nextafter(flagged, INFINITY));
      if (is_accepted(row) && recipe_->contaminated)
        scores_[row] = std::min(scores_[row], ordinary);
    }
  }

  void calibrate_later_rows(const std::vector<Split>& past) {
    const Matrix<float> view_scores = score_held_out(past, false);
    std::vector<Index> held;
    for (const Split& split : past) {
      std::ranges::copy_if(split.held_out, std::back_inserter(held), [&](Index row) {
        return std::ranges::binary_search(calibrating_, row);
      });
    }
    if (held.empty()) return;
    std::vector<double> scores(held.size());
    model_.pooling.pool(scores.data(), pick_columns(view_scores, held));
    model_.feedback.adjust(scores.data(), pick_columns(values_, held));
    model_.later = {ordering_, model_.variables.first_of(ordering_).latest,
                    ScoreMap::lowering(Calibrator(std::move(scores)), model_.calibrator)};
  }

  // Spare rows are fresh only if the sample shows no groups or copies that they could belong to.
  void calibrate_further() {
    if (spare_.empty() || !data_.groups.empty() || 100 * std::ssize(calibrating_) < 99 * rows())
      return;
    std::erase_if(spare_,
                  [&](Index row) { return !data_.target.empty() && data_.target[row] == 1; });
    std::ranges::sort(spare_);
    std::vector<double> scores =
        model_.score(MatchedTable(model_.map.schema(), data_.table.select(spare_)), pool_);
    for (const Index row : calibrating_) scores.push_back(scores_[row]);
    calibrate(std::move(scores));
  }

  // A row that could come again by chance is not remembered, or fresh rows would inherit its score.
  // Gross outliers count among the held-out scores, as fresh ones will occur; met again themselves,
  // they rank above all of those.
  void remember() {
    const ScratchScope scope;
    const double bar = model_.calibrator.quantile(1 - kRememberedShare);
    const double lift = model_.calibrator.quantile(1) - model_.calibrator.quantile(0);
    const std::vector<Index> ordinary = without_gross_outliers(model_.variables, values_);
    std::vector<Index> strange;
    for (Index row = 0; row < rows(); ++row) {
      if (copies_[row] == static_cast<uint64_t>(row) && scores_[row] >= bar) strange.push_back(row);
    }
    const std::vector<bool> recurs =
        could_recur(MatchedTable(model_.map.schema(), data_.table.select(sampled_)), strange);
    std::vector<std::pair<uint64_t, double>> known;
    for (size_t i = 0; i < strange.size(); ++i) {
      const Index row = strange[i];
      const bool gross = !recipe_->contaminated && !std::ranges::binary_search(ordinary, row);
      // The hair keeps a row from being ranked below itself.
      const double score = recipe_->contaminated
                               ? scores_[row]
                               : std::nextafter(scores_[row] + (gross ? lift : 0), INFINITY);
      if (!recurs[i] || gross) known.emplace_back(hashes_[row], score);
    }
    std::ranges::sort(known);
    for (const auto& [key, score] : known) {
      model_.remembered.keys.push_back(key);
      model_.remembered.scores.push_back(score);
    }
  }

  std::vector<double> training_scores() const {
    std::vector<double> all =
        rows() < data_.table.rows()
            ? model_.score(MatchedTable(model_.map.schema(), data_.table), pool_)
            : scores_;
    for (Index row = 0; row < rows(); ++row) all[sampled_[row]] = scores_[row];
    return all;
  }

  FittedDetector& model_;
  const Dataset& data_;
  ThreadPool& pool_;
  Random random_;
  std::optional<DetectorRecipe> recipe_;

  std::vector<Index> sampled_;  // rows of the table, in random order
  std::vector<Index> spare_;    // more of them
  Matrix<float> values_;
  std::vector<double> labels_;
  Index ordering_ = -1;
  std::vector<double> times_;
  std::vector<uint64_t> hashes_;
  std::vector<uint64_t> groups_;
  std::vector<uint64_t> copies_;  // the first row of which each is a copy, or itself
  std::vector<Index> calibrating_;
  std::vector<double> scores_;  // held out
};

}  // namespace

std::vector<double> FittedDetector::fit(const Dataset& data, ThreadPool& pool) {
  check(data);
  const ScratchScope scope;
  return DetectorFitting(*this, data, pool).run();
}

}  // namespace askance
