#include "compute/arithmetic.h"
#include "models/detector/encoder.h"
#include "models/detector/explainer.h"
#include "table/row_groups.h"
#include "tasks/detector_sample.h"
#include "tasks/fitted.h"
#include "tasks/novelty.h"
#include "tasks/options.h"
#include "validation/calibrator.h"

namespace askance {
namespace {

constexpr Index kMaxFitCells = Index{1} << 26;
constexpr Index kMaxCalibrationScores = 5000;
constexpr Index kCalibrationSamples = 4;
constexpr double kRememberedShare = 0.1;
constexpr double kExplainerAlpha = 0.01;

struct FittedDetector : Fitted {
  std::string kind() const override { return "Detector"; }
  void serialize_options(const Node& node) override { askance::serialize(node, options); }

  void serialize(const Node& node, ThreadPool& /*pool*/) override {
    require(map.features() == map.schema().features(),
            "the model file is damaged: a detector has no flags for gaps");
    encoder.serialize(node, map.features());
    explainer.serialize(node.child("explainer"), map.schema());
    calibrator.serialize(node.child("calibration"));
    node.bounded("far_score", far_score, -200, 200);
    node.field("remembered_rows", remembered_keys);
    node.field("remembered_scores", remembered_scores);
    require(remembered_keys.size() == remembered_scores.size(),
            "the model file is damaged: its remembered rows do not add up");
    if (node.loading()) novelty = Novelty(map.schema());
  }

  // Writes a tile's features, keys and counts of novel cells.
  void read(const MatchedTable& table, Index first, View<float> features, uint64_t* keys,
            float* novel) const {
    for (Index done = 0; done < features.cols; done += kTileRows) {
      const ScratchScope scope;
      const Index count = std::min(kTileRows, features.cols - done);
      const View<double> cells = table.cells(first + done, count);
      copy(features.col_range(done, count), map.encode<float>(cells, table.own() ? 0 : -1));
      hash_rows(keys + done, cells);
      novelty.find(cells, table.own(), [&](Index /*column*/, Index i) { ++novel[done + i]; });
    }
  }

  double with_novelty(double score, double cells) const {
    return cells > 0 ? std::log(std::exp(score) + 2 * cells * std::exp(far_score)) : score;
  }

  const double* remembered_score(uint64_t key) const {
    const auto found = std::lower_bound(remembered_keys.begin(), remembered_keys.end(), key);
    return found != remembered_keys.end() && *found == key
               ? &remembered_scores[found - remembered_keys.begin()]
               : nullptr;
  }

  std::vector<double> score(const MatchedTable& table, ThreadPool& pool) const {
    std::vector<double> out(table.rows());
    pool.expect(static_cast<double>(table.rows()));
    const Index tile = std::min(DetectorEncoder::tile_rows(map.features()),
                                std::max<Index>(256, ceil_div(table.rows(), 4)));
    pool.for_ranges(table.rows(), tile, [&](Index first, Index count) {
      const View<float> features = scratch<float>(map.features(), count);
      const View<float> work = scratch_zeros<float>(2, count);
      const std::span<uint64_t> keys = scratch_records<uint64_t>(count);
      read(table, first, features, keys.data(), work[0]);
      encoder.score(work[1], features);
      for (Index i = 0; i < count; ++i) {
        const double* known = remembered_score(keys[i]);
        out[first + i] = known != nullptr ? *known : with_novelty(work[1][i], work[0][i]);
      }
      pool.advance(static_cast<double>(count));
    });
    return out;
  }

  Index sample_size() const {
    return std::clamp<Index>(kMaxFitCells / map.features(), 1000, kMaxEncoderRows);
  }

  // Rows that the sample left over make the p-values of a large table finer. `random` is the
  // sample's.
  void calibrate_further(const Table& table, std::vector<double> scores, Random random,
                         ThreadPool& pool) {
    if (table.rows() <= sample_size()) return;
    std::vector<Index> rows = random.choose(sample_size() * kCalibrationSamples, table.rows());
    rows.erase(rows.begin(), rows.begin() + sample_size());
    std::ranges::sort(rows);
    std::ranges::copy(score(MatchedTable(map.schema(), table.select(std::move(rows)), true), pool),
                      std::back_inserter(scores));
    calibrator = Calibrator(std::move(scores));
  }

  Sample draw_sample(const Table& table, Random random, ThreadPool& pool) const {
    Sample sample{random.choose(sample_size(), table.rows()), {}, {}, {}};
    const MatchedTable matched(map.schema(), table.select(sample.rows), true);
    sample.features = Matrix<float>(map.features(), matched.rows());
    sample.keys.resize(sample.rows.size());
    sample.novel.resize(sample.rows.size());
    pool.for_ranges(matched.rows(), kTileRows, [&](Index first, Index count) {
      read(matched, first, sample.features.col_range(first, count), &sample.keys[first],
           &sample.novel[first]);
    });
    return sample;
  }

  // A row must not vouch for itself. The stranger training rows that have no twin keep the scores
  // that they got when they were held out, raised by a hair so that they are not ranked below
  // themselves.
  void remember(const Sample& sample, const std::vector<double>& scores) {
    const double bar = Calibrator(scores).quantile(1 - kRememberedShare);
    std::vector<std::pair<uint64_t, double>> rows;
    for (size_t i = 0; i < scores.size(); ++i) rows.emplace_back(sample.keys[i], scores[i]);
    std::ranges::sort(rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto [key, score] = rows[i];
      if (score < bar || (i > 0 && rows[i - 1].first == key) ||
          (i + 1 < rows.size() && rows[i + 1].first == key))
        continue;
      remembered_keys.push_back(key);
      remembered_scores.push_back(options.contaminated ? score : std::nextafter(score, INFINITY));
    }
  }

  std::vector<double> fit(const Table& table, ThreadPool& pool) {
    const Random random(options.seed);
    map = FeatureMap(table, options, {}, random.fork(0), pool);
    novelty = Novelty(map.schema());
    Sample sample = draw_sample(table, random.fork(1), pool);
    if (!options.contaminated) drop_strays(sample, map.info());
    CrossFit cross =
        options.contaminated
            ? fit_on_unlabelled_rows(sample.features, map.info(), random.fork(2), pool)
            : fit_on_normal_rows(sample.features, map.info(), true, random.fork(2), pool);
    encoder = std::move(cross.encoder);
    std::vector<double> scores(cross.scores.begin(), cross.scores.end());
    const auto calibrate = [&] {
      const Index count = options.contaminated ? std::min(cross.calibrating, kMaxCalibrationScores)
                                               : cross.calibrating;
      const std::vector<double> first(scores.begin(), scores.begin() + count);
      calibrator = options.contaminated ? Calibrator::with_tail(first, 0.3) : Calibrator(first);
    };
    calibrate();
    far_score = calibrator.threshold(options.contaminated ? 1e-4 : 0);
    for (size_t i = 0; i < scores.size(); ++i) scores[i] = with_novelty(scores[i], sample.novel[i]);
    calibrate();
    if (!options.contaminated)
      calibrate_further(table, {scores.begin(), scores.begin() + cross.calibrating}, random.fork(1),
                        pool);
    remember(sample, scores);

    std::vector<double> all;
    if (options.contaminated) {
      all = table.rows() > std::ssize(scores) ? score(MatchedTable(map.schema(), table, true), pool)
                                              : scores;
      std::vector<Index> normal;
      const double bar = calibrator.threshold(kExplainerAlpha);
      for (Index i = 0; i < std::ssize(scores); ++i) {
        all[sample.rows[i]] = scores[i];
        if (scores[i] <= bar) normal.push_back(i);
      }
      sample.keep(normal);
    }
    explainer = Explainer(sample.features, map, random.fork(3), pool);
    return all;
  }

  void explain(In<double> cells, Index first, bool own, Explanation& out) const {
    const Schema& schema = map.schema();
    const auto [blame, typical] = explainer.explain(map.encode<float>(cells), schema);
    const View<float> sums = scratch<float>(1, cells.cols);
    std::fill_n(out.typical[first], cells.cols * out.typical.cols, kMissing);
    for (Index u = 0; u < cells.rows; ++u) {
      const ColumnModel& column = schema.used_column(u);
      const View<float> own = typical.row_range(schema.first_feature(u), column.width());
      for (Index i = 0; i < cells.cols; ++i) {
        const double cell = column.is_category() ? column.likeliest_level(own.col_range(i, 1))
                                                 : column.restore(own[0][i]);
        out.typical[first + i][schema.used()[u]] = cell;
        if (std::isnan(cells[u][i])) blame[u][i] = 0;
      }
    }
    // A remembered row was scored as a training row, for which a lone gap or level is novel too.
    const std::span<uint64_t> keys = scratch_records<uint64_t>(cells.cols);
    hash_rows(keys.data(), cells);
    for (Index i = 0; i < cells.cols && !own; ++i) {
      if (remembered_score(keys[i]) == nullptr) continue;
      novelty.find(cells.col_range(i, 1), true,
                   [&, blame = blame](Index u, Index /*row*/) { blame[u][i] += kNovelBlame; });
    }
    novelty.find(cells, own, [&, blame = blame](Index u, Index i) { blame[u][i] += kNovelBlame; });
    ColumnDots<float>{sums[0], blame}.run();
    for (Index i = 0; i < cells.cols; ++i) {
      const float share = sums[0][i] > kNoBlame ? 1 / sums[0][i] : 0;
      for (Index u = 0; u < cells.rows; ++u)
        out.contribution[first + i][schema.used()[u]] = share * blame[u][i];
    }
  }

  Explanation explain(const Table& rows, bool own, const Runtime& runtime) const {
    const Index width = std::ssize(map.schema().columns());
    Explanation out{{rows.rows(), width}, {rows.rows(), width}};
    for_tiles(
        *this, rows, runtime,
        [&](In<double> cells, Index first) { explain(cells, first, own, out); }, kTileRows / 2);
    return out;
  }

  // On the explainer's scale, where a cell at the edge of the ordinary has a blame of one.
  static constexpr float kNovelBlame = 100;
  static constexpr float kNoBlame = 1e-6F;

  DetectorOptions options;
  DetectorEncoder encoder;
  Explainer explainer;
  Novelty novelty;
  Calibrator calibrator;
  double far_score = 0;
  std::vector<uint64_t> remembered_keys;
  std::vector<double> remembered_scores;
};

const FittedDetector& own(const std::shared_ptr<const Fitted>& fitted) {
  return static_cast<const FittedDetector&>(*fitted);
}

}  // namespace

void serialize(const Node& node, DetectorOptions& options) {
  serialize(node, static_cast<ModelOptions&>(options));
  node.field("alpha", options.alpha);
  require_share("alpha", options.alpha);
  node.field("contaminated", options.contaminated);
}

std::shared_ptr<Fitted> blank_detector() { return std::make_shared<FittedDetector>(); }

Detector::Detector(const Model& model) : Model(model) {
  require_kind<FittedDetector>(*fitted_, "a Detector");
  if (!alpha_) alpha_ = own(fitted_).options.alpha;
}

DetectorFit Detector::fit(const Table& rows, const DetectorOptions& options,
                          const Runtime& runtime) {
  validate(options);
  ThreadPool pool(runtime);
  const auto fitted = std::make_shared<FittedDetector>();
  fitted->options = options;
  std::vector<double> scores = fitted->fit(rows, pool);
  return {Detector(Model(fitted)), std::move(scores)};
}

std::vector<double> Detector::anomaly_score(const Table& rows, const Runtime& runtime) const {
  ThreadPool pool(runtime);
  return own(fitted_).score(MatchedTable(fitted_->map.schema(), rows), pool);
}

std::vector<double> Detector::p_values(std::span<const double> scores) const {
  std::vector<double> out(scores.size());
  std::ranges::transform(scores, out.begin(),
                         [&](double score) { return own(fitted_).calibrator.p_value(score); });
  return out;
}

double Detector::threshold() const {
  return alpha() < smallest_p_value() ? 128 : own(fitted_).calibrator.threshold(alpha());
}

double Detector::smallest_p_value() const { return own(fitted_).calibrator.smallest_p_value(); }

Detector Detector::with_alpha(double alpha) const {
  require_share("alpha", alpha);
  Detector changed = *this;
  changed.alpha_ = alpha;
  return changed;
}

Explanation Detector::explain(const Table& rows, const Runtime& runtime) const {
  return own(fitted_).explain(rows, false, runtime);
}

std::vector<double> Detector::own_score(const Table& rows, const Runtime& runtime) const {
  ThreadPool pool(runtime);
  return own(fitted_).score(MatchedTable(fitted_->map.schema(), rows, true), pool);
}

Explanation Detector::explain_own(const Table& rows, const Runtime& runtime) const {
  return own(fitted_).explain(rows, true, runtime);
}

Array Detector::embed(const Table& rows, const Runtime& runtime) const {
  Array out(rows.rows(), 2);
  for_tiles(*fitted_, rows, runtime, [&](In<double> cells, Index first) {
    put_rows(out, first, own(fitted_).explainer.embed(fitted_->map.encode<float>(cells)));
  });
  return out;
}

}  // namespace askance
