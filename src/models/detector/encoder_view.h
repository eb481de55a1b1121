#pragma once

#include "models/detector/encoder.h"
#include "models/detector/explainer.h"
#include "models/detector/variables.h"
#include "table/imputer.h"

namespace askance {

// The Detector's main view: the GP encoders, on features that are made from the variables.
class EncoderView {
 public:
  EncoderView() = default;
  // `values` is (variables, n), in random order.
  EncoderView(const Variables& variables, In<float> values, const DetectorRecipe& recipe,
              Random random, ThreadPool& pool);

  // Only the views that a model keeps need one.
  void fit_explainer(const Variables& variables, In<float> values, Random random, ThreadPool& pool);

  // (features, n), in scratch memory, with missing values imputed.
  View<float> encode(const Variables& variables, In<float> values) const;
  void score(View<float> scores, In<float> features) const;

  const FeatureLayout& layout() const { return layout_; }
  const Explainer& explainer() const { return explainer_; }
  Index stored_rows() const;

  void serialize(const Node& node, const Variables& variables);

 private:
  void lay_out(const Variables& variables);
  View<float> encode_with_gaps(const Variables& variables, In<float> values) const;

  FeatureLayout layout_;
  std::vector<std::vector<float>> commonness_;  // of each level of each variable that has many
  Imputer imputer_;
  DetectorEncoder local_;
  DetectorEncoder robust_;
  Explainer explainer_;
};

}  // namespace askance
