#include <array>
#include <cmath>

#include "store/migration/version1.h"

namespace askance::version1 {
namespace {

void set_empty_list(const Node& node, const std::string& name) {
  node.add(name).set<Index>("count", 0);
}

void set_zeros(const Node& node, std::initializer_list<const char*> names) {
  for (const char* name : names) node.set(name, 0.0);
}

void migrate_deep_kernel(const Node& member) {
  member.set<Index>("bin_width", member.get<double>("embedding_deviation") > 0 ? 4 : 0);
  member.set<Index>("token_width", 0);
  member.set<Index>("learned_features", 16);
  member.set<Index>("inducing_points", 64);
  member.set("jitter", 1e-3);
  member.set<Index>("gaussians", 5);
  member.set("min_deviation", 1e-3);
  member.set("usual_variance", 0.0);
  Matrix<float> gains(1, 6);
  std::ranges::copy(std::array{2.F, 2.F, 2.F, 2.F, 2.F, 3.F}, gains[0]);
  member.writer().tensor("width_gains", gains);
}

// Its rows had no weights, and its variance was always exact.
void migrate_exact(const Node& member) {
  member.set("noise_floor", 1e-6);
  member.set<Index>("max_exact_variance", 6000);
  member.set("spikes", std::vector<double>());
  Matrix<float> rows;
  member.tensor("rows", rows);
  Matrix<float> weighted(rows.rows + 1, rows.cols);
  fill<float>(weighted, 1);
  copy(weighted.top(rows.rows), rows);
  member.writer().tensor("rows", weighted);
}

void migrate_family(const Node& family) {
  const Node weights = family.add("weights");
  for (const char* relation : {"alike", "new_entity", "later"})
    weights.set(relation, family.get<double>("weight"));
  const auto kind = family.get<std::string>("kind");
  for (const Node& member : family.items("copies")) {
    if (kind == "latent-variable deep GP") {
      migrate_deep_gp_member(member);
    } else if (kind == "exact GP") {
      migrate_exact(member);
    } else {
      migrate_deep_kernel(member);
    }
  }
}

void migrate_familiarity(const Node& model) {
  migrate_encoder(model.child("encoder"));
  const auto scores = model.get<std::vector<double>>("input_calibration");
  require(!scores.empty(), "the model file is damaged: it has no calibration");
  const double strange = scores[static_cast<size_t>(0.99 * static_cast<double>(scores.size() - 1))];
  migrate_calibration(model, "input_calibration");
  const Node familiarity = model.add("familiarity");
  model.move("encoder", familiarity, "encoder");
  model.move("input_calibration", familiarity, "calibration");
  familiarity.set("sees_positions", true);
  familiarity.set("familiar_variance", std::min(-std::expm1(-std::exp(strange)), 0.9));
  familiarity.set("broad_weight", 0.25);
  familiarity.set("broad_variance", std::pow(6 * model.get<double>("error"), 2));
}

// It kept no rows to explain against, so one row of medians and commonest levels stands in.
void add_background(const Node& root) {
  std::vector<double> typical;
  for (const Node& column : root.child("table").items("columns")) {
    if (column.get<std::string>("left_out").empty())
      typical.push_back(column.has("centre") ? column.get<double>("centre") : 0);
  }
  Matrix<double> cells(std::ssize(typical), 1);
  for (Index u = 0; u < cells.rows; ++u) cells[u][0] = typical[u];
  const Node background = root.child("model").add("background");
  background.writer().tensor("cells", cells);
  background.set("missing", std::vector<Index>());
}

// It knew of no support, no tokens, no trend, no entities and no recurring records.
void add_empty_parts(const Node& model) {
  model.add("support").set("atoms", std::vector<double>());
  model.child("support").set("step", 0.0);
  model.child("support").set("divisor", 1.0);
  const Node inputs = model.add("inputs");
  model.move("scaling", inputs, "scaling");
  inputs.set("has_calendar", false);
  inputs.set<Index>("classes", 0);
  set_empty_list(inputs, "tokens");
  const Node frontier = model.add("frontier");
  frontier.set<Index>("time_column", -1);
  frontier.set("latest", 0.0);
  frontier.set("range", 1.0);
  set_empty_list(frontier, "entities");
  const Node recurrence = model.add("recurrence");
  recurrence.set("keys", std::vector<uint64_t>());
  recurrence.set("targets", std::vector<double>());
  recurrence.set("chance", 0.0);
  set_zeros(model.add("trend"), {"slope", "slope_variance", "diffusion"});
  set_zeros(model.add("widening"), {"later_factor", "later_growth"});
  model.child("widening").set("entity_factors", std::vector<double>());
}

}  // namespace

void migrate_regressor(const Node& root) {
  const Node model = root.child("model");
  for (const Node& family : model.items("families")) migrate_family(family);
  migrate_familiarity(model);
  add_background(root);
  add_empty_parts(model);

  const Node correction = model.add("mean_correction");
  correction.set("light_weight", 0.01);
  correction.set("max_reaches", 5.0);
  correction.set("counts_spikes", true);
  set_zeros(correction, {"tilt", "weight_tilt"});

  const Node alike = model.add("calibration").add("alike");
  for (const auto& [before, now] : {std::pair("interval_calibration", "intervals"),
                                    std::pair("surprise_calibration", "surprise")}) {
    migrate_calibration(model, before);
    model.move(before, alike, now);
  }
}

}  // namespace askance::version1
