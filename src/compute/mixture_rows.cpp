#include "compute/mixture_rows.h"

#include <limits>

#include "compute/arithmetic.h"
#include "compute/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/mixture_rows.cpp"
#include <hwy/foreach_target.h>
#include "compute/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace askance::HWY_NAMESPACE {

template <class T>
View<T> inverse_deviations(In<T> variances) {
  const View<T> out = scratch_like(variances);
  for (Index i = 0; i < out.rows; ++i) {
    for (const auto at : Sweep<T>(out.cols)) {
      at.store(out[i], splat<T>(1) / hn::Sqrt(at.load(variances[i])));
    }
  }
  return out;
}

// With `sign` -1 this is the upper tail, which keeps its precision where the CDF is nearly one.
template <class T>
HWY_INLINE WithSlope<Vec<T>> tail(const Mixture<T>& m, In<T> inverse, Sweep<T> at, Vec<T> y,
                                  Vec<T> sign) {
  WithSlope<Vec<T>> sum{splat<T>(0), splat<T>(0)};
  for (Index i = 0; i < m.components(); ++i) {
    const Vec<T> weight = at.load(m.weights[i]);
    const auto [cdf, density] = normal_cdf(sign * (y - at.load(m.means[i])) * at.load(inverse[i]));
    sum.value = hn::MulAdd(weight, cdf, sum.value);
    sum.slope = hn::MulAdd(weight * at.load(inverse[i]), density, sum.slope);
  }
  return sum;
}

template <class T>
void execute(const MixtureCdf<T>& op) {
  const ScratchScope scope;
  const View<T> inverse = inverse_deviations<T>(op.mixture.variances);
  for (const auto at : Sweep<T>(inverse.cols)) {
    const Vec<T> one = splat<T>(1);
    at.store(op.out, hn::Min(one, tail(op.mixture, inverse, at, at.load(op.y), one).value));
  }
}

template <class T>
void execute(const MixtureLogDensity<T>& op) {
  const auto [out, m, y, adjoint, weight] = op;
  const ScratchScope scope;
  const View<T> shares = scratch_like(m.weights);
  const Vec<T> tiny = splat<T>(1e-30);
  for (Index i = 0; i < m.components(); ++i) {
    for (const auto at : Sweep<T>(m.cols())) {
      const Vec<T> variance = at.load(m.variances[i]);
      const Vec<T> error = at.load(y) - at.load(m.means[i]);
      const Vec<T> height = (at.load(m.weights[i]) + tiny) / hn::Sqrt(variance);
      at.store(shares[i],
               log(height) - splat<T>(0.5) * (error * error / variance + splat<T>(kLogTwoPi)));
    }
  }
  SoftmaxColumns<T>{shares, out}.run();
  for (Index i = 0; i < adjoint.components(); ++i) {
    for (const auto at : Sweep<T>(m.cols())) {
      const Vec<T> share = splat<T>(weight) * at.load(shares[i]);
      const Vec<T> precision = splat<T>(1) / at.load(m.variances[i]);
      const Vec<T> pull = (at.load(y) - at.load(m.means[i])) * precision;
      at.add(adjoint.weights[i], share / (at.load(m.weights[i]) + tiny));
      at.add(adjoint.means[i], share * pull);
      at.add(adjoint.variances[i], splat<T>(0.5) * share * (pull * pull - precision));
    }
  }
}

template <class V>
struct Folded {
  V value;
  V by_mean;
  V by_variance;
};

// E|N(mean, variance)|
template <class V>
HWY_INLINE Folded<V> folded(V mean, V variance) {
  const V deviation = hn::Sqrt(variance);
  const V inverse = like(mean, 1) / deviation;
  const auto [cdf, density] = normal_cdf(mean * inverse);
  const V sign = cdf + cdf - like(mean, 1);
  return {hn::MulAdd(mean, sign, (deviation + deviation) * density), sign, density * inverse};
}

template <class T>
void execute(const MixtureCrps<T>& op) {
  const auto [out, m, y, adjoint, weight] = op;
  const bool differentiate = adjoint.components() > 0;
  for (const auto at : Sweep<T>(m.cols())) {
    Vec<T> score = splat<T>(0);
    for (Index i = 0; i < m.components(); ++i) {
      const Vec<T> w = at.load(m.weights[i]);
      const Vec<T> mean = at.load(m.means[i]);
      const Vec<T> variance = at.load(m.variances[i]);
      const Folded<Vec<T>> miss = folded(mean - at.load(y), variance);
      score = hn::MulAdd(w, miss.value, score);
      if (differentiate) {
        at.add(adjoint.weights[i], splat<T>(weight) * miss.value);
        at.add(adjoint.means[i], splat<T>(weight) * w * miss.by_mean);
        at.add(adjoint.variances[i], splat<T>(weight) * w * miss.by_variance);
      }
      for (Index j = 0; j <= i; ++j) {
        const Vec<T> other = at.load(m.weights[j]);
        const Vec<T> times = splat<T>(j < i ? -1 : -0.5);
        const auto pair = folded(mean - at.load(m.means[j]), variance + at.load(m.variances[j]));
        score = hn::MulAdd(times * w * other, pair.value, score);
        if (!differentiate) continue;
        const Vec<T> scale = times * splat<T>(weight);
        at.add(adjoint.weights[i], scale * other * pair.value);
        at.add(adjoint.weights[j], scale * w * pair.value);
        at.add(adjoint.means[i], scale * w * other * pair.by_mean);
        at.add(adjoint.means[j], hn::Neg(scale * w * other * pair.by_mean));
        at.add(adjoint.variances[i], scale * w * other * pair.by_variance);
        at.add(adjoint.variances[j], scale * w * other * pair.by_variance);
      }
    }
    at.store(out, score);
  }
}

template <class T>
void execute(const MixtureDistance<T>& op) {
  const auto [out, a, b] = op;
  for (const auto at : Sweep<T>(a.cols())) {
    Vec<T> sum = splat<T>(0);
    for (Index i = 0; i < a.components(); ++i) {
      for (Index j = 0; j < b.components(); ++j) {
        const auto pair = folded(at.load(a.means[i]) - at.load(b.means[j]),
                                 at.load(a.variances[i]) + at.load(b.variances[j]));
        sum = hn::MulAdd(at.load(a.weights[i]) * at.load(b.weights[j]), pair.value, sum);
      }
    }
    at.store(out, sum);
  }
}

// Newton's method inside a bracket, which is halved whenever a step leaves it or shrinks too
// slowly. A lane stops moving when it has converged, so it does not depend on its neighbours.
template <class T>
void execute(const MixtureQuantile<T>& op) {
  const auto [out, m, level] = op;
  constexpr int kMaxSteps = 200;
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  const ScratchScope scope;
  const View<T> inverse = inverse_deviations<T>(m.variances);
  const Vec<T> sign = splat<T>(level > T{0.5} ? -1 : 1);
  const T mass = std::min(level, 1 - level);
  const T reach = std::sqrt(-2 * std::log(mass));
  const Vec<T> tolerance = splat<T>(mass * std::max(T{1e-8}, 8 * kEpsilon));
  for (const auto at : Sweep<T>(m.cols())) {
    Vec<T> low = at.load(m.means[0]);
    Vec<T> high = low;
    for (Index i = 0; i < m.components(); ++i) {
      const Vec<T> spread = splat<T>(reach) / at.load(inverse[i]);
      low = hn::Min(low, at.load(m.means[i]) - spread);
      high = hn::Max(high, at.load(m.means[i]) + spread);
    }
    Vec<T> y = hn::Min(high, hn::Max(low, at.load(out)));
    Vec<T> last_move = high - low;
    auto open = at.live();
    for (int step = 0; step < kMaxSteps && !hn::AllFalse(Tag<T>(), open); ++step) {
      const auto [value, density] = tail(m, inverse, at, y, sign);
      const Vec<T> excess = sign * (value - splat<T>(mass));
      low = hn::IfThenElse(excess < splat<T>(0), y, low);
      high = hn::IfThenElse(excess < splat<T>(0), high, y);
      open = hn::And(open, hn::And(hn::Abs(excess) > tolerance,
                                   high - low > splat<T>(4 * kEpsilon) * hn::Abs(y)));
      const Vec<T> newton = y - excess / density;
      const auto trusted = hn::And(hn::And(newton > low, newton < high),
                                   hn::Abs(newton - y) < splat<T>(0.75) * last_move);
      const Vec<T> next = hn::IfThenElse(trusted, newton, splat<T>(0.5) * (low + high));
      last_move = hn::Abs(next - y);
      y = hn::IfThenElse(open, next, y);
    }
    at.store(out, y);
  }
}

}  // namespace askance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace askance {
ASKANCE_OPERATION(MixtureCdf);
ASKANCE_OPERATION(MixtureLogDensity);
ASKANCE_OPERATION(MixtureCrps);
ASKANCE_OPERATION(MixtureDistance);
ASKANCE_OPERATION(MixtureQuantile);
}  // namespace askance
#endif
