import pytest

from released.questions import write_sift_files


@pytest.fixture(scope="session")
def sift_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sift")
    write_sift_files(folder)
    return folder
