#include "table/column_model.h"

#include <cmath>
#include <numbers>

#include "compute/random.h"
#include "store/archive.h"
#include "table/level_codes.h"
#include "validation/splits.h"

namespace askance {
namespace {

// Squared distances between features must stay finite in float.
constexpr double kLargestFeature = 1e12;
constexpr Index kEncodingFolds = 5;
// A level's mean is shrunk as if this many average rows had the level too.
constexpr double kPriorRows = 5;

template <class T>
void encode_level(const ColumnModel& model, Index level, View<T> out,
                  const std::vector<double>& means, bool own) {
  const Index levels = std::ssize(model.levels);
  if (model.coding == LevelCoding::kOneHot) return encode_one_hot(out.top(levels), level);
  const Index others = level < levels ? model.counts[level] - (own ? 1 : 0) : 0;
  *out[0] =
      static_cast<T>(commonness(static_cast<double>(others), static_cast<double>(model.counts[0])));
  if (model.coding == LevelCoding::kTargetEncoding)
    *out[1] = static_cast<T>(level < levels ? means[level] : 0);
  if (model.coding == LevelCoding::kSigns)
    encode_signs(out.row_range(1, model.signs), level, levels, others > 0);
}

}  // namespace

Index ColumnModel::width() const {
  if (!used()) return 0;
  if (!is_category()) return 1 + 2 * std::ssize(cycles);
  if (coding == LevelCoding::kOneHot) return std::ssize(levels);
  return coding == LevelCoding::kSigns ? 1 + signs : coding == LevelCoding::kFrequency ? 1 : 2;
}

void ColumnModel::fit_coding(LevelCoding many, const Table& table, const Column& column,
                             std::span<const float> target) {
  coding = std::ssize(levels) <= kMaxOneHotLevels ? LevelCoding::kOneHot : many;
  if (coding != LevelCoding::kTargetEncoding) return;
  const auto means_without = [&](Index fold) {
    std::vector<double> sums(levels.size());
    std::vector<double> rows(levels.size(), kPriorRows);
    Index row = 0;
    reader(column).scan(table, [&](double level) {
      if (!std::isnan(level) && fold_of(row, kEncodingFolds) != fold) {
        sums[static_cast<size_t>(level)] += target[row];
        ++rows[static_cast<size_t>(level)];
      }
      ++row;
    });
    for (size_t level = 0; level < sums.size(); ++level) sums[level] /= rows[level];
    return sums;
  };
  target_means = means_without(-1);
  for (Index fold = 0; fold < kEncodingFolds; ++fold) fold_means.push_back(means_without(fold));
}

void ColumnModel::fit_words(const Table& table, const Column& column) {
  const bool free_text = !used() && format.kind == ColumnKind::kCategory;
  if (!free_text && !(used() && coding != LevelCoding::kOneHot)) return;
  vocabulary = Vocabulary(table, column);
  if (!free_text || vocabulary.size() == 0) return;
  left_out.clear();
  kind = format.kind = ColumnKind::kText;
  lowest = INFINITY;
  reader(column).scan(table, [&](double words) {
    gaps += std::isnan(words) ? 1 : 0;
    lowest = std::fmin(lowest, words);
    highest = std::fmax(highest, words);
  });
  centre = lowest;
  scale = std::max(highest - lowest, 1.0);
  differing = highest > lowest ? table.rows() : 0;
}

CellReader ColumnModel::reader(const Column& column, const ColumnFormat& written) const {
  if (kind != ColumnKind::kText) return ColumnType::reader(column, written);
  return {column,
          [](const std::string& text) { return static_cast<double>(split_words(text).size()); }};
}

double ColumnModel::standardise(double cell) const {
  if (std::isnan(cell)) return cell;
  // New rows are usually later than the training rows, and that alone is not strange.
  if (kind == ColumnKind::kTime && cell > highest) {
    cell = std::max(highest, cell - std::max(grace, highest - lowest));
  }
  if (is_constant()) return cell == centre || cell == static_cast<float>(centre) ? 0 : 1;
  return std::clamp((cell - centre) / scale, -kLargestFeature, kLargestFeature);
}

double ColumnModel::likeliest_level(In<float> features) const {
  return static_cast<double>(askance::likeliest_level(features, std::ssize(levels)));
}

template <class T>
void ColumnModel::encode(const double* cells, View<T> features, Index own_first) const {
  const Index n = features.cols;
  if (is_category()) {
    const bool own = own_first >= 0;
    for (Index i = 0; i < n; ++i) {
      const View<T> out = features.col_range(i, 1);
      if (std::isnan(cells[i])) {
        fill(out, static_cast<T>(kMissing));
        continue;
      }
      const bool folded = own && !fold_means.empty();
      encode_level(*this, static_cast<Index>(cells[i]), out,
                   folded ? fold_means[fold_of(own_first + i, kEncodingFolds)] : target_means, own);
    }
    return;
  }
  if (coded()) {
    for (Index i = 0; i < n; ++i) features[0][i] = static_cast<T>(standardise(cells[i]));
  } else {
    // `standardise` without its branches. NaN passes through the clamp.
    const double shift = centre;
    const double gain = 1 / scale;
    for (Index i = 0; i < n; ++i) {
      features[0][i] =
          static_cast<T>(std::clamp((cells[i] - shift) * gain, -kLargestFeature, kLargestFeature));
    }
  }
  for (Index c = 0; c < std::ssize(cycles); ++c) {
    for (Index i = 0; i < n; ++i) {
      const double angle = 2 * std::numbers::pi * std::fmod(cells[i], cycles[c]) / cycles[c];
      features[1 + 2 * c][i] = static_cast<T>(cycle_radius * std::cos(angle));
      features[2 + 2 * c][i] = static_cast<T>(cycle_radius * std::sin(angle));
    }
  }
}

template void ColumnModel::encode(const double*, View<float>, Index) const;
template void ColumnModel::encode(const double*, View<double>, Index) const;

void ColumnModel::serialize(const Node& node) {
  ColumnType::serialize(node);
  if (!used()) return;
  if (node.loading() ? node.has("vocabulary") : vocabulary.size() > 0)
    vocabulary.serialize(node.child("vocabulary"));
  if (!is_category()) {
    node.field("centre", centre);
    node.bounded("scale", scale, std::numeric_limits<double>::min(),
                 std::numeric_limits<double>::max());
    node.field("lowest", lowest);
    node.field("highest", highest);
    node.bounded("differing", differing, 0, kMaxRows);
    node.field("cycles", cycles);
    if (!cycles.empty()) node.bounded("cycle_radius", cycle_radius, 0, 1e6);
    if (kind == ColumnKind::kTime) node.bounded("grace", grace, 0, 1e300);
    require(cycles.size() <= 3 &&
                std::ranges::all_of(cycles, [](double period) { return period >= 1; }),
            "the model file is damaged: column '", name, "' has impossible cycles");
    return;
  }
  node.choice("coding", coding, {"one-hot", "signs", "target encoding", "frequency"});
  if (coding == LevelCoding::kSigns) node.bounded("signs", signs, 1, 64);
  if (coding != LevelCoding::kTargetEncoding) return;
  node.field("target_means", target_means);
  require(target_means.size() == levels.size(), "the model file is damaged: the levels of column '",
          name, "' do not add up");
}

}  // namespace askance
