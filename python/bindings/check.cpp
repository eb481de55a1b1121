#include "askance/check.h"

#include "methods.h"

namespace askance::python {
namespace {

// The findings as columns, which is how a frame takes them.
nb::dict columns_of(const std::vector<Finding>& findings) {
  nb::dict columns;
  const auto add = [&](const char* name, const auto& field) {
    nb::list values;
    for (const Finding& finding : findings) values.append(std::invoke(field, finding));
    columns[name] = values;
  };
  add("row", &Finding::row);
  add("column", &Finding::column);
  add("value", &Finding::value);
  add("expected", &Finding::expected);
  add("kind", [](const Finding& finding) { return std::string(kind_name(finding.kind)); });
  add("confidence", &Finding::confidence);
  add("reason", &Finding::reason);
  add("fix_confidence", &Finding::fix_confidence);
  add("repaired", &Finding::repaired);
  return columns;
}

}  // namespace

void bind_check(nb::module_& module) {
  nb::class_<Checker>(module, "Checker")
      .def_ro_static("SAMPLE_ROWS", &Checker::kSampleRows)
      .def_static(
          "fit",
          [](const Run& run, const Table& sample, const std::optional<Table>& normal,
             const std::string& json) {
            return released(run, [&](const Runtime& runtime) {
              return Checker(sample, normal, parse<ModelOptions>(json), runtime);
            });
          },
          nb::arg("run"), nb::arg("sample"), nb::arg("normal").none(), nb::arg("json"))
      .def("restart", &Checker::restart)
      .def("check_next", [](Checker& self, const Run& run, const Table& part) {
        return columns_of(
            released(run, [&](const Runtime& runtime) { return self.check_next(part, runtime); }));
      });
}

}  // namespace askance::python
