import os

import hypothesis

os.environ["MPLBACKEND"] = "Agg"

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")
