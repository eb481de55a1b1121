#include "models/members/member.h"

namespace askance {

std::vector<Matrix<double>> Learner::predict_tested(Copies& copies,
                                                    std::span<const Fold<float>> folds,
                                                    Index /*ordinary*/, ThreadPool& pool) const {
  std::vector<Matrix<double>> predictions(folds.size());
  pool.for_each(std::ssize(folds), [&](Index k) {
    predictions[k] = Matrix<double>(Prediction::storage_rows(copies[k]->components()),
                                    std::ssize(folds[k].tested));
    for_gathered(folds[k], folds[k].tested, [&](View<float> rows, Index first) {
      copies[k]->predict(folds[k].shape.inputs_of(rows),
                         Prediction::over(predictions[k].col_range(first, rows.cols)));
    });
  });
  return predictions;
}

}  // namespace askance
