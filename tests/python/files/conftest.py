import pytest
from whole_file import read


@pytest.fixture
def read_content(tmp_path):
    """Saves text or bytes under a name, and reads that file."""

    def save_and_read(content, name="table.csv", expected=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(str(path), expected, **options)

    return save_and_read
