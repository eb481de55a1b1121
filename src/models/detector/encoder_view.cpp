#include "models/detector/encoder_view.h"

#include "askance/limits.h"
#include "compute/arithmetic.h"
#include "store/archive.h"
#include "table/level_codes.h"

namespace askance {
namespace {

using Kind = Variable::Kind;

// A cycle is a circle of this radius, where two levels are at distance 1.
constexpr float kCycleRadius = 0.25F;

// A column's first variable always has a feature, if only a blank one, so that it can be explained.
Index width_of(const Variables& variables, Index v) {
  const Variable& variable = variables[v];
  if (!variable.in_encoder) return variables.is_first(v) ? 1 : 0;
  return variable.kind == Kind::kLevel   ? level_code_width(variable.levels)
         : variable.kind == Kind::kPhase ? 2
                                         : 1;
}

bool has_many_levels(const Variable& variable) {
  return variable.kind == Kind::kLevel && variable.levels > kMaxOneHotLevels;
}

// Each level counts one row less than it has, as it would for any of its training rows. Those then
// have the features that a fresh row gets.
std::vector<float> commonness_of(std::span<const float> levels, Index count) {
  std::vector<float> rows(count + 1);
  for (const float level : levels) {
    if (!std::isnan(level)) ++rows[static_cast<size_t>(level)];
  }
  rows.back() = 0;
  const float most = std::max(std::ranges::max(rows), 1.F);
  for (float& value : rows) value = static_cast<float>(commonness(std::max(value - 1, 0.F), most));
  return rows;
}

}  // namespace

EncoderView::EncoderView(const Variables& variables, In<float> values, const DetectorRecipe& recipe,
                         Random random, ThreadPool& pool)
    : commonness_(variables.size()) {
  const ScratchScope scope;
  lay_out(variables);
  for (Index v = 0; v < variables.size(); ++v) {
    if (has_many_levels(variables[v]))
      commonness_[v] = commonness_of(values.span(v), variables[v].levels);
  }
  imputer_ =
      Imputer(layout_.first,
              encode_with_gaps(variables, values.left(std::min(values.cols, Imputer::kMaxRows))),
              random.fork(0));
  const Matrix<float> features(layout_.first.back(), values.cols);
  pool.for_ranges(values.cols, 4 * kTileRows, [&](Index first, Index count) {
    copy(features.col_range(first, count), encode(variables, values.col_range(first, count)));
  });
  if (recipe.local_encoder)
    local_ = fit_encoder(features, layout_.info, random.fork(1), pool, recipe.encoder);
  if (recipe.contaminated)
    robust_ = fit_robust_encoder(features, layout_.info, recipe.encoder, random.fork(2), pool);
}

void EncoderView::fit_explainer(const Variables& variables, In<float> values, Random random,
                                ThreadPool& pool) {
  const ScratchScope scope;
  explainer_ = Explainer(encode(variables, values), layout_, random, pool);
}

void EncoderView::lay_out(const Variables& variables) {
  for (Index v = 0; v < variables.size(); ++v) {
    const Variable& variable = variables[v];
    if (variables.is_first(v)) {
      layout_.first.push_back(std::ssize(layout_.info));
      layout_.is_category.push_back(variable.kind == Kind::kLevel);
    }
    const bool coded = variable.levels > 0 || variable.kind == Kind::kPhase;
    layout_.info.insert(layout_.info.end(), width_of(variables, v), {variable.column, coded, 1});
  }
  layout_.first.push_back(std::ssize(layout_.info));
  require(layout_.first.back() <= limits::kFeatures + limits::kColumns, "the columns need ",
          layout_.first.back(), " features, and the limit is ", limits::kFeatures);
}

View<float> EncoderView::encode_with_gaps(const Variables& variables, In<float> values) const {
  const View<float> features = scratch<float>(layout_.first.back(), values.cols);
  for (Index v = 0, f = 0; v < variables.size(); f += width_of(variables, v++)) {
    const Variable& variable = variables[v];
    const View<float> out = features.row_range(f, width_of(variables, v));
    if (!variable.in_encoder) {
      fill(out, 0);
    } else if (variable.kind == Kind::kPhase) {
      constexpr float kTurn = 2 * std::numbers::pi_v<float>;
      const float gains[] = {kTurn, kTurn};
      const float shifts[] = {0, -kTurn / 4};
      AffineRows<float>{out, values.row(v).repeated(2), gains, shifts}.run();
      Apply<float>{out, out, Function::kCos}.run();
      rescale(out, kCycleRadius);
    } else if (variable.kind != Kind::kLevel) {
      copy(out, values.row(v));
    }
    for (Index i = 0; i < out.cols && variable.in_encoder && out.rows > 0; ++i) {
      if (variable.kind != Kind::kLevel && variable.kind != Kind::kPhase) break;
      if (std::isnan(values[v][i])) {
        fill(out.col_range(i, 1), NAN);
      } else if (variable.kind == Kind::kLevel) {
        const auto level = static_cast<Index>(values[v][i]);
        encode_level(out.col_range(i, 1), level, variable.levels,
                     has_many_levels(variable) ? commonness_[v][level] : 1);
      }
    }
  }
  return features;
}

View<float> EncoderView::encode(const Variables& variables, In<float> values) const {
  const View<float> features = encode_with_gaps(variables, values);
  for (Index first = 0; first < features.cols; first += kTileRows)
    imputer_.impute(features.col_range(first, std::min(kTileRows, features.cols - first)));
  return features;
}

void EncoderView::score(View<float> scores, In<float> features) const {
  local_.score(scores[kEncoderScore], features);
  robust_.score(scores[kRobustEncoderScore], features);
}

Index EncoderView::stored_rows() const {
  return imputer_.stored_rows() + local_.stored_rows() + robust_.stored_rows() +
         explainer_.stored_rows();
}

void EncoderView::serialize(const Node& node, const Variables& variables) {
  if (node.loading()) {
    lay_out(variables);
    commonness_.resize(variables.size());
  }
  for (Index v = 0; v < variables.size(); ++v) {
    if (!has_many_levels(variables[v])) continue;
    node.floats(sentence("commonness", v), commonness_[v]);
    require(std::ssize(commonness_[v]) == variables[v].levels + 1,
            "the model file is damaged: the levels of its encoder do not add up");
  }
  const Index features = layout_.first.back();
  imputer_.serialize(node.child("imputer"), features);
  local_.serialize(node.child("local"), features);
  robust_.serialize(node.child("robust"), features);
  explainer_.serialize(node.child("explainer"), layout_);
}

}  // namespace askance
