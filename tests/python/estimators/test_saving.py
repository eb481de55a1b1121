import copy
import json
import os
import pickle
import signal
import struct
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
import xxhash
from generated import fit, name_of, normal_rows, orders, outputs, small_models
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import askance

FRAME, TARGET = orders(40)


@pytest.fixture(scope="module")
def models():
    return [fit(blank.set_params(random_state=3), FRAME, TARGET) for blank in small_models()]


@pytest.fixture(params=range(len(small_models())), ids=map(name_of, small_models()))
def model(models, request):
    return models[request.param]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.askance"


def test_copies_keep_the_settings_and_the_outputs(model, path):
    model.save(path)
    for other in (askance.load(path), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert type(other) is type(model)
        assert other.get_params() == model.get_params()
        assert vars(other).keys() == vars(model).keys()
        np.testing.assert_array_equal(outputs(other, FRAME), outputs(model, FRAME))


def test_a_clone_is_not_fitted(model, path):
    with pytest.raises(NotFittedError):
        outputs(clone(model), FRAME)
    with pytest.raises(NotFittedError):
        clone(model).save(path)


def test_a_changed_alpha_is_saved(path):
    askance.Detector().fit(FRAME).set_params(alpha=0.2).save(path)
    assert askance.load(path).alpha == 0.2


def test_a_new_process_gives_the_same_outputs(models, tmp_path, run_python):
    for model in models:
        model.save(tmp_path / name_of(model))
    FRAME.to_pickle(tmp_path / "frame")
    printed = run_python(f"""
        import askance, pandas
        frame = pandas.read_pickle("frame")
        for model in map(askance.load, {list(map(name_of, models))}):
            print((getattr(model, "anomaly_score", None) or model.predict)(frame).tolist())
    """)
    expected = [outputs(model, FRAME)[:, 0].tolist() for model in models]
    assert list(map(json.loads, printed.splitlines())) == expected


def test_joblib_workers_give_the_same_outputs(models):
    calls = [models[0].anomaly_score, models[1].predict]
    found = joblib.Parallel(n_jobs=2)(joblib.delayed(call)(FRAME) for call in calls)
    np.testing.assert_array_equal(found, [call(FRAME) for call in calls])


def test_threads_may_share_a_model(model):
    frames = [orders(300, seed)[0] for seed in range(6)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda frame: outputs(model, frame), frames))
    np.testing.assert_array_equal(found, [outputs(model, frame) for frame in frames])


def test_a_fork_after_a_fit_can_fit_and_predict(run_python):
    printed = run_python("""
        import os, signal, askance, numpy as np
        x = np.random.default_rng(0).normal(size=(1000, 3))
        def work():
            regressor = askance.Regressor("fast", n_jobs=2).fit(x[:20], x[:20, 0])
            return askance.Detector(n_jobs=2).fit(x).anomaly_score(x), regressor.predict(x)
        expected = work()
        if (child := os.fork()) == 0:
            signal.alarm(200)
            os._exit(0 if np.array_equal(work(), expected) else 1)
        print(os.waitpid(child, 0)[1], np.array_equal(work(), expected))
    """)
    assert printed.split() == ["0", "True"]


def test_a_file_cut_short_or_changed_is_refused(model, path):
    model.save(path)
    whole = path.read_bytes()
    for place in (0, 3, 8, 40, len(whole) // 2, len(whole) - 1):
        changed = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]
        for content in (whole[:place], changed):
            path.write_bytes(content)
            with pytest.raises(ValueError, match=r"damaged|not an Askance model"):
                askance.load(path)


def test_a_later_version_is_refused(models, path):
    models[0].save(path)
    whole = path.read_bytes()
    end = 8 + struct.unpack_from("<Q", whole)[0]
    header = json.loads(whole[8:end])
    header["__metadata__"]["version"] = "99"
    text = json.dumps(header).encode()
    content = struct.pack("<Q", len(text)) + text + whole[end:-8]
    path.write_bytes(content + xxhash.xxh64_intdigest(content).to_bytes(8, "little"))
    with pytest.raises(ValueError, match="version 99"):
        askance.load(path)


def test_file_errors_are_ordinary(models, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        askance.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        models[0].save(tmp_path / "absent" / "model.askance")
    with pytest.raises(IsADirectoryError):
        askance.load(tmp_path)
    with pytest.raises(FileNotFoundError):
        askance.load(tmp_path / os.fsdecode(b"\xff"))


def test_a_kill_during_a_save_leaves_the_earlier_file_whole(path, run_python):
    askance.Detector().fit(normal_rows(20)).save(path)
    earlier = path.read_bytes()
    # A limit on file size kills the process after it has written the first kilobyte.
    script = """
        import resource, signal, askance, numpy as np
        detector = askance.Detector().fit(np.eye(30))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))
        detector.save("model.askance")
    """
    run_python(script, returncode=-signal.SIGXFSZ)
    assert path.read_bytes() == earlier
