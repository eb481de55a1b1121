#include "methods.h"

namespace askance::python {

void bind_classifier(nb::module_& /*module*/) {}

}  // namespace askance::python
