"""Limits and memory, each measured in a process of its own."""

import os
import sys

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or "san" in os.environ.get("LD_PRELOAD", ""),
    reason="reads /proc, and a sanitizer's own memory would count",
)

MEMORY = """
import re, resource, numpy as np
from askance import GPVAE, DeepGP, Detector, baselines, load
def memory(field):
    return 1024 * int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1])
x = np.random.default_rng(0).normal(size=(100, 3))
y = x[:, 0] > 0
"""

REFUSALS = {
    "Detector().fit(np.zeros((2, 20_001)))": "limit of 20000 columns",
    "Detector().fit(np.broadcast_to(np.int8(0), (10**5, 10**5)))": "limit of 20000 columns",
    "Detector(categorical=range(1600)).fit(np.arange(32.0)[:, None] * np.ones(1600))": "is 50000",
    "Detector(categorical=0).fit(np.arange(1_000_001.0)[:, None])": "limit of 1000000 levels",
    "GPVAE(n_inducing=4097).fit(x)": "n_inducing must be between 1 and 4096",
    "GPVAE(latent_dim=8193).fit(x)": "latent_dim must be between 1 and 8192",
    "GPVAE(hidden=[8193]).fit(x)": "between 1 and 8192",
    "GPVAE(hidden=[1] * 33).fit(x)": "at most 32 hidden layers",
    "GPVAE(batch_size=2**20 + 1).fit(x)": "batch_size must be between 1 and 1048576",
    "GPVAE(hidden=[8192] * 32).fit(x)": "limit",
    "GPVAE(n_inducing=4096, latent_dim=64).fit(np.tile(x, (50, 1)))": "limit",
    "DeepGP(n_importance=257).fit(x, y)": "n_importance must be between 1 and 256",
    "DeepGP(n_paths=8193).fit(x, y)": "n_paths must be between 2 and 8192",
    "DeepGP('GP-' * 32 + 'GP').fit(x, y)": "at most 32 layers",
    "DeepGP(n_inducing=4096, width=8192, inner_posterior='full').fit(x, y)": "limit",
    "baselines.DevNet(hidden=[8192] * 32).fit(x, y)": "limit",
    "baselines.ConditionalVAE(hidden=[8192] * 32).fit(x, y)": "limit",
    "GPVAE(n_steps=0).fit(x).sample(10**12)": "ask for fewer",
    "open('huge', 'wb').truncate(2**30 + 1), load('huge')": "limit of 1073741824 bytes",
}


def test_limits_are_refused_under_a_cap_on_memory(run_python):
    script = f"""{MEMORY}
Detector().fit(x)
resource.setrlimit(resource.RLIMIT_AS, (memory("VmSize") + 2**29,) * 2)
for statement in {list(REFUSALS)}:
    try:
        exec(statement)
        print("accepted")
    except (ValueError, MemoryError) as error:
        print(repr(error))
"""
    answers = zip(REFUSALS.items(), run_python(script).splitlines(), strict=True)
    assert {call: said for (call, wanted), said in answers if wanted not in said} == {}


def test_scoring_memory_grows_only_with_the_output(run_python):
    script = f"""{MEMORY}
wide = np.random.default_rng(0).random((400_000, 24), np.float32)
known, target = wide[:20], wide[:20, 0]
deep_gp = DeepGP(n_inducing=4, width=1, n_steps=5, n_paths=4).fit(known, target)
for call in (
    Detector(n_jobs=2).fit(known).anomaly_score,
    GPVAE(n_inducing=8, n_steps=5, n_jobs=2).fit(known).anomaly_score,
    deep_gp.set_params(n_jobs=2).predict,
):
    call(wide[:20_000])
    open("/proc/self/clear_refs", "w").write("5")
    before = memory("VmRSS")
    call(wide)
    print((memory("VmHWM") - before) / len(wide))
"""
    bytes_a_row = list(map(float, run_python(script).split()))
    assert bytes_a_row == pytest.approx([8, 8, 8], abs=16)
