#include <numeric>

#include "compute/arithmetic.h"
#include "table/datasets.h"
#include "table/row_groups.h"
#include "tasks/class_cross_validation.h"
#include "tasks/fitted_classifier.h"

namespace askance {
namespace {

// Training keeps about 100 bytes for each row and class. Of a larger table it draws a sample.
constexpr Index kMaxTrainedChances = Index{1} << 24;
// So few rows may each have a class of their own without being a mistake.
constexpr Index kToyRows = 10;

// Explanations take time in proportion to the background, and are steady with this many rows.
constexpr Index kBackgroundRows = 32;
constexpr Index kBackgroundCandidates = 1024;
constexpr Index kImportanceProbes = 2048;  // rows times columns

std::vector<Index> positions_below(Index count) {
  std::vector<Index> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

// Refuses a target that is no category. Names its classes if they have no names.
void check_classes(ClassifierOptions& options, std::vector<double> present) {
  const Index rows = std::ssize(present);
  std::ranges::sort(present);
  present.erase(std::unique(present.begin(), present.end()), present.end());
  const std::string subject =
      options.target.empty() ? "the target" : sentence("the target '", options.target, "'");
  const Index count = std::ssize(present);
  require(2 * count <= rows || rows <= kToyRows, subject, " has ", count, " classes in ", rows,
          " rows, which is too few rows to learn a class from. If it is a continuous number, use a "
          "Regressor");
  const double classes =
      options.classes.empty() ? present.back() + 1 : static_cast<double>(options.classes.size());
  require(classes <= FittedClassifier::kMaxClasses, subject, " has ", classes,
          " classes, and the limit is ", FittedClassifier::kMaxClasses,
          ". If it is a continuous number, use a Regressor");
  require(present.back() < classes, subject, " holds ", present.back(), ", and there are only ",
          classes, " classes");
  for (Index k = std::ssize(options.classes); k < static_cast<Index>(classes); ++k)
    options.classes.push_back(std::to_string(k));
  require(count > 1, subject, " has only one class, '",
          options.classes[static_cast<size_t>(present[0])], "', so there is nothing to tell apart");
}

std::vector<Index> ranks_by_frequency(std::span<const double> target, Index classes) {
  std::vector<Index> counts(classes);
  for (const double label : target) ++counts[static_cast<size_t>(label)];
  std::vector<Index> order = positions_below(classes);
  std::ranges::stable_sort(order, std::greater(), [&](Index k) { return counts[k]; });
  std::vector<Index> ranks(classes);
  for (Index rank = 0; rank < classes; ++rank) ranks[order[rank]] = rank;
  return ranks;
}

// Half a row of each class keeps the logarithm of an absent one finite.
std::vector<double> class_shares(const Examples& examples) {
  const InputShape& shape = examples.shape;
  std::vector<double> shares(shape.classes, 0.5);
  for (Index row = 0; row < examples.rows.rows(); ++row) {
    const float* values = examples.rows.values()[row];
    shares[static_cast<size_t>(values[shape.target()])] += values[shape.weight()];
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

template <class T>
std::vector<T> at_rows(const std::vector<T>& values, std::span<const Index> rows) {
  std::vector<T> out;
  for (size_t i = 0; i < rows.size() && !values.empty(); ++i) out.push_back(values[rows[i]]);
  return out;
}

// How far the chances move when a column is taken from another row. The rows are shared evenly
// among the classes, or a rare one would hardly be among them.
std::vector<double> measure_importances(const FittedClassifier& self, const Table& table,
                                        std::span<const float> labels, ThreadPool& pool) {
  const ScratchScope scope;
  const Schema& schema = self.map.schema();
  const Index wanted = std::clamp<Index>(kImportanceProbes / schema.used_count(), 24, 192);
  std::vector<Index> rows;
  std::vector<Index> taken(self.classes());
  for (Index row = 0; row < table.rows() && std::ssize(rows) < wanted; ++row) {
    if (taken[static_cast<size_t>(labels[row])]++ < ceil_div(wanted, self.classes()))
      rows.push_back(row);
  }
  const View<double> cells = WordedTable(schema, table.select(rows)).cells(0, std::ssize(rows));
  const View<double> others = scratch_copy(cells);
  for (Index r = 0; r < others.rows; ++r)
    std::rotate(others[r], others[r] + others.cols / 2, others[r] + others.cols);
  const View<double> plain = self.clean_chances(cells);
  const auto change = [&](In<double> swapped) {
    const View<double> moves = self.clean_chances(swapped);
    add(moves, plain, -1);
    return dot<double>(moves, moves);
  };
  return permutation_importances(cells, others, schema, change, pool);
}

// The background's rows are spread over the mean rank of their predicted class, from the rows that
// look most ordinary to those that look rarest.
Attributor choose_background(const FittedClassifier& self, const Table& table,
                             std::span<const double> weights, Random random) {
  const ScratchScope scope;
  std::vector<Index> rows =
      resample(positions_below(table.rows()), weights, kBackgroundCandidates, random);
  rows.resize(std::min(std::ssize(rows), kBackgroundCandidates));
  const auto mean_rank = [&](In<double> cells, double* out) {
    const View<double> chances = self.clean_chances(cells);
    for (Index i = 0; i < cells.cols; ++i) {
      out[i] = 0;
      for (Index rank = 1; rank < chances.rows; ++rank)
        out[i] += static_cast<double>(rank) * chances[rank][i];
    }
  };
  return {WordedTable(self.map.schema(), table.select(rows)).cells(0, std::ssize(rows)),
          self.map.schema(), mean_rank, kBackgroundRows};
}

// `clean` has the held-out chances of the `trained` rows. The model has not seen the others.
Scored own_surprise(const FittedClassifier& self, const Dataset& data,
                    std::span<const Index> trained, In<double> clean, ThreadPool& pool) {
  const std::vector<double> unscored(data.target.size(), NAN);
  Scored surprise{unscored, unscored};
  const auto score = [&](std::span<const Index> rows, In<double> chances) {
    for (Index i = 0; i < chances.cols; ++i)
      self.score_label(surprise, rows[i], chances.col_range(i, 1), data.target[rows[i]]);
  };
  score(trained, clean);
  std::vector<Index> rest = positions_below(data.table.rows());
  std::erase_if(rest, [&](Index row) {
    return !std::isnan(surprise.scores[row]) || std::isnan(data.target[row]);
  });
  self.for_chances(data.table.select(rest), pool, [&](In<double> chances, Index first) {
    score(std::span(rest).subspan(first), chances);
  });
  return surprise;
}

}  // namespace

Scored FittedClassifier::fit(const Dataset& data, ThreadPool& pool) {
  const Random random(options.seed);
  const Index rows = data.table.rows();
  check_dataset(data);
  check_labels(data.target, rows);
  // In the place of their groups, the rows bring their positions along.
  const Dataset usable =
      usable_rows({data.table, data.target, data.weights, positions_below(rows)}, rows, random);
  rows_without_target = std::ranges::count_if(data.target, [](double y) { return std::isnan(y); });
  check_classes(options, usable.target);
  ranks = ranks_by_frequency(usable.target, classes());
  map = FeatureMap::with_tokens(usable.table, options, random.fork(0), pool);

  // In random order, so that whatever reads only the first rows has a fair sample.
  const std::vector<Index> order =
      random.fork(1).choose(kMaxTrainedChances / classes(), usable.table.rows());
  const std::vector<Index> trained = at_rows(usable.groups, order);
  const Table table = usable.table.select(order);
  std::vector<float> labels;
  for (const Index row : trained) labels.push_back(static_cast<float>(rank_of(data.target[row])));
  // Copies go together whatever their labels. Otherwise a held-out row would meet only the copies
  // that contradict it.
  std::vector<uint64_t> keys =
      group_keys(MatchedTable(map.schema(), table), {}, at_rows(data.groups, trained), pool);
  inputs = InputMap(map, table, classes(), {}, random.fork(2), pool);
  const Examples examples =
      inputs.learn(table, labels, at_rows(usable.weights, order), std::move(keys), pool);
  neighbours = LevelNeighbours(examples, map.info(), positions_below(table.rows()));

  const std::vector<double> shares = class_shares(examples);
  CrossValidatedMembers validated = cross_validate(
      examples, map.info(), ClassPlan(table.rows(), options.effort), shares, random.fork(3), pool);
  const HeldOutLogits& held_out = validated.held_out;
  members = std::move(validated.members);
  calibration = ClassCalibration(held_out, shares);
  for (Index m = 0; m < std::ssize(members); ++m) {
    if (calibration.weight(m) == 0) members[m].forget_copies();
  }

  const ScratchScope scope;
  const std::vector<View<const float>> logits(held_out.logits.begin(), held_out.logits.end());
  const View<double> clean = calibration.clean_chances(logits);
  std::vector<double> of_label(clean.cols);
  for (Index i = 0; i < clean.cols; ++i) of_label[i] = clean[held_out.labels[i]][i];
  label_ranks = LabelRanks(held_out, of_label, calibration, random.fork(4));

  attributor = choose_background(*this, table, held_out.weights, random.fork(5));
  importances = measure_importances(*this, table, labels, pool);
  return own_surprise(*this, data, trained, clean, pool);
}

}  // namespace askance
