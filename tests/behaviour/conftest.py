import pytest

from tests.support.cli import run_program


@pytest.fixture(scope="session", autouse=True)
def encoder_downloaded(tmp_path_factory):
    done = run_program("setup", "--yes", "--encoder-only", env={"HEEDFUL_HOME": str(tmp_path_factory.mktemp("setup"))})
    assert done.returncode == 0, done.stderr
