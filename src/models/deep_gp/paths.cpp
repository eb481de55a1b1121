#include "models/deep_gp/paths.h"

#include <numeric>

#include "askance/limits.h"
#include "compute/arithmetic.h"
#include "store/archive.h"

namespace askance {
namespace {

constexpr Index kColumnsAPass = 128;

template <class T>
Matrix<T> blank_noise(const DeepGpStack<T>& stack, Index wanted) {
  const Index paths = stack.hidden().empty() ? 1 : 2 * ceil_div(wanted, 2);
  require(stack.noise_rows() * paths * Index{sizeof(double)} <= limits::kModelBytes,
          "the paths would take more than the limit of ", limits::kModelBytes >> 20,
          " MiB; lower n_paths or width");
  return {stack.noise_rows(), paths};
}

}  // namespace

// A rare mode lies in the tails of a latent variable, which equal strata do not reach. A few paths
// cannot afford the uneven weights that reaching them costs.
PathSettings PathSettings::of(Index count, uint64_t seed) {
  return {.count = count, .widening = count >= 32 ? 1.5 : 1, .seed = seed};
}

void PathSettings::serialize(const Node& node) {
  node.bounded("count", count, 2, limits::kWidth);
  node.bounded("widening", widening, 1, 10);
  node.field("seed", seed);
}

template <class T>
Paths<T>::Paths(const DeepGpStack<T>& stack, const PathSettings& settings)
    : stack_(stack),
      settings_(settings),
      noise_(blank_noise(stack, settings.count)),
      weights_(count(), 1) {
  const Random random(settings.seed);
  const Index pairs = count() / 2;
  const std::vector<double> strata = normal_strata(pairs);
  Index r = 0;
  for (const auto& layer : stack.hidden()) {
    const auto* inner = std::get_if<InnerLayer<T>>(&layer);
    for (const Index end = r + (inner != nullptr ? inner->outputs() : 1); r < end; ++r) {
      for (Index pair = 0; pair < pairs; ++pair) {
        const double stratum = strata[random.fork(r).permuted(pair, pairs)];
        const auto value = static_cast<T>(inner != nullptr ? stratum : settings.widening * stratum);
        weights_[2 * pair] *= std::exp((stratum * stratum - double{value} * value) / 2);
        weights_[2 * pair + 1] = weights_[2 * pair];
        noise_[r][2 * pair] = value;
        noise_[r][2 * pair + 1] = inner != nullptr ? -value : value;
      }
    }
  }
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight /= total;
}

template <class T>
void Paths<T>::predict(In<T> x, const Prediction& out) const {
  const Index paths = count();
  for (Index path = 0; path < paths; ++path) fill(out.mixture.weights.row(path), weights_[path]);
  std::fill_n(out.model_variance, x.cols, 0);
  // Column c of the whole job is path c % paths of row c / paths.
  for (Index first = 0; first < x.cols * paths; first += kColumnsAPass) {
    const ScratchScope scope;
    const Index cols = std::min(kColumnsAPass, x.cols * paths - first);
    const View<T> inputs = scratch<T>(x.rows, cols);
    const View<T> noise = scratch<T>(noise_.rows, cols);
    for (Index c = 0; c < cols;) {
      const Index path = (first + c) % paths;
      const Index run = std::min(cols - c, paths - path);
      for (Index f = 0; f < x.rows; ++f) std::fill_n(inputs[f] + c, run, x[f][(first + c) / paths]);
      copy(noise.col_range(c, run), noise_.col_range(path, run));
      c += run;
    }
    const auto trace = stack_.propagate(inputs, noise);
    const double noise_variance = stack_.last().noise();
    for (Index c = 0; c < cols; ++c) {
      const Index row = (first + c) / paths;
      const Index path = (first + c) % paths;
      const double variance = std::max(double{trace.variance[0][c]}, 0.0);
      const double half_gap = paths > 1 ? (trace.mean[0][c] - trace.mean[0][c ^ 1]) / 2 : 0;
      out.mixture.means[path][row] = trace.mean[0][c];
      out.mixture.variances[path][row] = variance + noise_variance;
      out.model_variance[row] += weights_[path] * (variance + half_gap * half_gap);
    }
  }
}

template class Paths<float>;
template class Paths<double>;

}  // namespace askance
