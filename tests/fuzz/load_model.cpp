// Any file must be refused with an askance::Error, or give a model that can be asked and saved.
#include <cmath>

#include "fixtures/forgery.h"
#include "fixtures/models.h"

namespace askance {
namespace {

// An ordinary row, a far one and one of gaps, in whatever columns the file claims.
Table probe(const Model& model) {
  Table table(3, model.named());
  for (const ColumnSummary& column : model.columns()) {
    if (column.levels.empty()) {
      const bool time = column.kind == ColumnKind::kTime;
      table.add(column.name, {1, -1e30, NAN}, time ? ColumnKind::kTime : ColumnKind::kNumber);
    } else {
      table.add(column.name, std::vector<std::string>{column.levels.back(), "unseen", ""});
    }
  }
  return table;
}

}  // namespace
}  // namespace askance

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace askance;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const auto parts = fixtures::FileParts::split(bytes);
  try {
    const Model model = from_bytes(parts ? parts->sealed() : bytes);
    fixtures::answers(model, probe(model), {.threads = 1});
    model.to_bytes();
  } catch (const Error&) {
  }
  return 0;
}
