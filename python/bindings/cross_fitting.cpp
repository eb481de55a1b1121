#include "askance/cross_fitting.h"

#include "methods.h"

namespace askance::python {
namespace {

std::span<const Index> positions_of(const Codes& codes) { return {codes.data(), codes.size()}; }

// `train` is None, or as for `Regressor.fit_through`.
CrossFitRegressor fit(const Run& run, Rows rows, const Vector& y, const Vector& weights,
                      const Codes& groups, const Codes& positions, const nb::object& train,
                      const std::string& json) {
  const MemberDelegate delegate =
      train.is_none() ? MemberDelegate() : [&](const std::string& job, Index count) {
        const nb::gil_scoped_acquire hold;
        const auto members = nb::cast<std::vector<nb::bytes>>(train(bytes_of(job), count));
        std::vector<std::string> results(members.size());
        std::ranges::transform(members, results.begin(), view_of);
        return results;
      };
  return released(run, [&](const Runtime& runtime) {
    return CrossFitRegressor::fit(dataset_of(rows, y, weights, groups), positions_of(positions),
                                  parse<RegressorOptions>(json), runtime, delegate);
  });
}

}  // namespace

void bind_cross_fitting(nb::module_& module) {
  nb::class_<CrossFitRegressor>(module, "CrossFitRegressor")
      .def_static("fit", &fit, nb::arg("run"), nb::arg("rows"), nb::arg("y"), nb::arg("weights"),
                  nb::arg("groups"), nb::arg("positions"), nb::arg("train").none(),
                  nb::arg("options"))
      .def_prop_ro("models", [](const CrossFitRegressor& self) { return self.models(); })
      .def("folds",
           [](const CrossFitRegressor& self, Rows rows, const Vector& y, const Codes& positions) {
             return self.folds(rows, span_of(y), positions_of(positions));
           })
      .def("surprise",
           [](const CrossFitRegressor& self, const Run& run, Rows rows, const Vector& y,
              const Codes& positions) {
             return to_python(released(run, [&](const Runtime& runtime) {
               return self.surprise(rows, span_of(y), positions_of(positions), runtime);
             }));
           })
      .def("__getstate__",
           [](const CrossFitRegressor& self) {
             std::vector<nb::bytes> pieces;
             for (const std::string& piece : self.to_bytes()) pieces.push_back(bytes_of(piece));
             return pieces;
           })
      .def("__setstate__", [](CrossFitRegressor& self, const std::vector<nb::bytes>& state) {
        std::vector<std::string> pieces(state.size());
        std::ranges::transform(state, pieces.begin(), view_of);
        new (&self) CrossFitRegressor(CrossFitRegressor::from_bytes(pieces));
      });
}

}  // namespace askance::python
