#include "table/target.h"
#include "tasks/fitted_classifier.h"
#include "tasks/options.h"

namespace askance {
namespace {

constexpr Index kMaxMembers = 64;

const FittedClassifier& own(const std::shared_ptr<const Fitted>& fitted) {
  return static_cast<const FittedClassifier&>(*fitted);
}

// Calls task(row, its chances in the order of the classes) for each row.
template <class Task>
void for_rows(const FittedClassifier& self, const Table& rows, const Runtime& runtime,
              const Task& task) {
  ThreadPool pool(runtime);
  self.for_chances(rows, pool, [&](In<double> clean, Index first) {
    const std::span<double> chances = scratch<double>(1, clean.rows).span();
    for (Index i = 0; i < clean.cols; ++i) {
      for (Index k = 0; k < clean.rows; ++k)
        chances[k] = self.calibration.with_noise(clean[self.ranks[k]][i]);
      task(first + i, chances);
    }
  });
}

Index likeliest(std::span<const double> chances) {
  return std::ranges::max_element(chances) - chances.begin();
}

}  // namespace

void serialize(const Node& node, ClassifierOptions& options) {
  serialize(node, static_cast<PredictorOptions&>(options));
  node.choice("effort", options.effort, {"fast", "default", "thorough"});
  node.field("classes", options.classes);
  node.choice("label_kind", options.label_kind, {"number", "boolean", "category", "time", "text"});
}

void check_labels(std::span<const double> labels, Index rows) {
  check_target(labels, rows);
  const auto bad =
      std::ranges::find_if(labels, [](double y) { return y < 0 || y > std::floor(y); });
  if (bad == labels.end()) return;
  throw InputError(sentence("the target of ", row_name(bad - labels.begin()), " is ", *bad,
                            ", which is not the position of a class"));
}

void FittedClassifier::serialize(const Node& node, ThreadPool& /*pool*/) {
  node.field("ranks", ranks);
  node.field("rows_without_target", rows_without_target);
  inputs.serialize(node.child("inputs"), map);
  require(classes() >= 2 && std::ssize(ranks) == classes() && inputs.shape().classes == classes(),
          "the model file is damaged: its classes do not add up");
  for (const Index rank : ranks) require_between("a class's rank", rank, 0, classes() - 1);
  neighbours.serialize(node.child("neighbours"), inputs.shape());
  const Index extended = inputs.shape().features + neighbours.width();
  node.list("members", members, kMaxMembers, [&](const Node& item, ClassMember& member) {
    member.serialize(item, inputs.shape(), extended);
  });
  require(!members.empty(), "the model file is damaged: it has no members");
  calibration.serialize(node.child("calibration"), std::ssize(members), classes());
  label_ranks.serialize(node.child("label_ranks"), classes());
  attributor.serialize(node.child("background"), map.schema());
  node.field("importances", importances);
  require(importances.size() == map.schema().columns().size(),
          "the model file is damaged: its importances do not match its columns");
}

View<double> FittedClassifier::clean_chances(In<double> cells) const {
  const Inputs<float> plain = inputs.encode(cells);
  const ClassInputs encoded{plain, neighbours.extend(plain)};
  const std::span<View<const float>> logits = scratch_records<View<const float>>(members.size());
  for (size_t m = 0; m < members.size(); ++m) logits[m] = members[m].logits(encoded, classes());
  return calibration.clean_chances(logits);
}

Attributor::Predict FittedClassifier::chance_of(Index rank) const {
  return [this, rank](In<double> cells, double* out) {
    const ScratchScope scope;
    std::ranges::transform(clean_chances(cells).span(rank), out,
                           [&](double clean) { return calibration.with_noise(clean); });
  };
}

void FittedClassifier::score_label(Scored& out, Index row, In<double> clean, double label) const {
  if (std::isnan(label)) {
    out.scores[row] = out.p_values[row] = label;
    return;
  }
  const Index rank = rank_of(label);
  out.scores[row] = -std::log(calibration.with_noise(rank < classes() ? *clean[rank] : 0));
  out.p_values[row] = label_ranks.p_value(clean, rank, calibration);
}

std::shared_ptr<Fitted> blank_classifier() { return std::make_shared<FittedClassifier>(); }

Classifier::Classifier(const Model& model) : Model(model) {
  require_kind<FittedClassifier>(*fitted_, "a Classifier");
}

ClassifierFit Classifier::fit(const Dataset& data, const ClassifierOptions& options,
                              const Runtime& runtime) {
  ThreadPool pool(runtime);
  const auto fitted = std::make_shared<FittedClassifier>();
  fitted->options = options;
  Scored surprise = fitted->fit(data, pool);
  return {Classifier(Model(fitted)), std::move(surprise)};
}

std::vector<std::string> Classifier::classes() const { return own(fitted_).options.classes; }

Array Classifier::predict_proba(const Table& rows, const Runtime& runtime) const {
  Array out = checked_array(rows.rows(), 1, own(fitted_).classes());
  for_rows(own(fitted_), rows, runtime, [&](Index row, std::span<const double> chances) {
    std::ranges::copy(chances, out[row]);
  });
  return out;
}

std::vector<Index> Classifier::predict(const Table& rows, const Runtime& runtime) const {
  std::vector<Index> out(rows.rows());
  for_rows(own(fitted_), rows, runtime,
           [&](Index row, std::span<const double> chances) { out[row] = likeliest(chances); });
  return out;
}

Array Classifier::predict_set(const Table& rows, double coverage, SetCoverage scope,
                              const Runtime& runtime) const {
  require_share("coverage", coverage);
  const FittedClassifier& self = own(fitted_);
  Array out = checked_array(rows.rows(), 1, self.classes());
  for_rows(self, rows, runtime, [&](Index row, std::span<const double> chances) {
    for (Index k = 0; k < out.cols; ++k) {
      const double p_value = scope == SetCoverage::kOverall
                                 ? self.label_ranks.among_all(chances[k])
                                 : self.label_ranks.among_class(self.ranks[k], chances[k]);
      out[row][k] = p_value > 1 - coverage ? 1 : 0;
    }
    out[row][likeliest(chances)] = 1;
  });
  return out;
}

Scored Classifier::surprise(const Table& rows, std::span<const double> labels,
                            const Runtime& runtime) const {
  const FittedClassifier& self = own(fitted_);
  check_labels(labels, rows.rows());
  Scored out{std::vector<double>(labels.size()), std::vector<double>(labels.size())};
  ThreadPool pool(runtime);
  self.for_chances(rows, pool, [&](In<double> clean, Index first) {
    for (Index i = 0; i < clean.cols; ++i)
      self.score_label(out, first + i, clean.col_range(i, 1), labels[first + i]);
  });
  return out;
}

ClassAttribution Classifier::explain(const Table& rows, std::optional<Index> label,
                                     const Runtime& runtime) const {
  const FittedClassifier& self = own(fitted_);
  const Schema& schema = self.map.schema();
  if (label) require_between("the position of the class", *label, 0, self.classes() - 1);
  const std::vector<Index> labels =
      label ? std::vector<Index>(rows.rows(), *label) : predict(rows, runtime);
  ClassAttribution out{std::vector<double>(labels.size()),
                       checked_array(rows.rows(), 1, std::ssize(schema.columns()))};
  ThreadPool pool(runtime);
  pool.expect(static_cast<double>(rows.rows()));
  const WordedTable table(schema, rows);
  pool.for_each(rows.rows(), [&](Index row) {
    const Attributor::Predict chance = self.chance_of(self.ranks[labels[row]]);
    double* parts = scratch<double>(1, schema.used_count())[0];
    self.attributor.explain(parts, table.cells(row, 1), schema, chance);
    for (Index u = 0; u < schema.used_count(); ++u) out.parts[row][schema.used()[u]] = parts[u];
    out.baselines[row] = self.attributor.baseline(chance);
    pool.advance(1);
  });
  return out;
}

std::vector<double> Classifier::importances() const { return own(fitted_).importances; }

double Classifier::smallest_p_value() const { return own(fitted_).label_ranks.smallest_p_value(); }

double Classifier::label_noise() const {
  const FittedClassifier& self = own(fitted_);
  // A label that was drawn at random may still be the right one.
  return self.calibration.noise() * (1 - 1 / static_cast<double>(self.classes()));
}

Index Classifier::rows_without_target() const { return own(fitted_).rows_without_target; }

std::vector<ClassMemberSummary> Classifier::members() const {
  const FittedClassifier& self = own(fitted_);
  std::vector<ClassMemberSummary> out;
  double total = 0;
  for (const ClassMember& member : self.members) {
    out.push_back(
        {member.name, self.calibration.weight(std::ssize(out)), member.validation_log_loss});
    total += out.back().weight;
  }
  for (ClassMemberSummary& member : out) member.weight /= total > 0 ? total : 1;
  return out;
}

}  // namespace askance
