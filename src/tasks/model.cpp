#include "store/file.h"
#include "store/migration/version1.h"
#include "tasks/fitted.h"

namespace askance {
namespace {

constexpr Index kSampleCells = Index{1} << 23;
constexpr Index kMinSample = 1024;
constexpr double kMaxResults = 1e11;

std::shared_ptr<Fitted> blank(const std::string& kind) {
  if (kind == "Detector") return blank_detector();
  if (kind == "Regressor") return blank_regressor();
  if (kind == "Classifier") return blank_classifier();
  if (kind == "DeepGP") return blank_deep_gp();
  if (kind == "DevNet") return blank_deviation_network();
  if (kind == "ConditionalVAE") return blank_conditional_vae();
  return blank_autoencoder(kind);
}

void serialize_whole(const Node& root, Fitted& fitted) {
  ThreadPool pool;
  fitted.serialize_options(root.child("options"));
  fitted.map.serialize(root.child("table"));
  fitted.serialize(root.child("model"), pool);
}

// One function serves both directions, and changes nothing when it writes.
Fitted& writable(const Fitted& fitted) { return const_cast<Fitted&>(fitted); }

Model from_archive(Archive archive) {
  if (archive.version() == 1) version1::migrate(archive.reader());
  std::string kind;
  archive.reader().field("kind", kind);
  const std::shared_ptr<Fitted> fitted = blank(kind);
  serialize_whole(archive.reader(), *fitted);
  return Model(fitted);
}

}  // namespace

std::string Model::kind() const { return fitted_->kind(); }

std::string Model::options_json() const {
  Archive archive;
  std::optional<double> alpha = alpha_;
  writable(*fitted_).serialize_options(archive.writer());
  archive.writer().field("alpha", alpha);
  return archive.to_json();
}

std::vector<ColumnSummary> Model::columns() const {
  const std::vector<ColumnModel>& columns = fitted_->map.schema().columns();
  return {columns.begin(), columns.end()};
}

Index Model::training_rows() const { return fitted_->map.schema().rows(); }

Index Model::stored_rows() const {
  return std::min(fitted_->stored_rows() + fitted_->map.stored_rows(), training_rows());
}

bool Model::named() const { return fitted_->map.schema().named(); }

std::string Model::to_bytes() const {
  Archive archive;
  std::string name = kind();
  std::optional<double> alpha = alpha_;
  archive.writer().field("kind", name);
  serialize_whole(archive.writer(), writable(*fitted_));
  archive.writer().child("options").field("alpha", alpha);
  return archive.to_bytes();
}

void Model::save(const std::filesystem::path& path) const {
  write_file_atomically(path, to_bytes());
}

Model load(const std::filesystem::path& path) {
  try {
    return from_archive(Archive::from_file(path));
  } catch (const InputError& error) {
    throw InputError(sentence(path.string(), ": ", error.what()));
  }
}

Model from_bytes(std::string_view bytes) { return from_archive(Archive::from_bytes(bytes)); }

Array checked_array(Index rows, Index copies, Index cols) {
  require(rows >= 0 && copies >= 0 && cols >= 0, "a number of samples cannot be negative");
  const double size =
      static_cast<double>(rows) * static_cast<double>(copies) * static_cast<double>(cols);
  require(size <= kMaxResults, "the result would have ", size, " values; ask for fewer at a time");
  return {rows * copies, cols};
}

Matrix<float> sample_features(const FeatureMap& map, const Table& table, Index most, Random random,
                              ThreadPool& pool) {
  most = std::min(most, std::max(kMinSample, kSampleCells / map.features()));
  return map.encode_all(MatchedTable(map.schema(), table.select(random.choose(most, table.rows()))),
                        pool);
}

}  // namespace askance
