from hoglab.workflow.resources import LAUNCHER_MEGABYTES, memory, minutes


def test_requests_grow_with_the_files_and_double_on_a_retry(tmp_path):
    (tmp_path / "deep").mkdir()
    with (tmp_path / "deep/clip.mp4").open("wb") as file:
        file.truncate(2**27)
    inputs = [str(tmp_path), str(tmp_path / "not made yet")]
    assert memory(100, per_input=2)(None, inputs, 1) == 100 + 256 + LAUNCHER_MEGABYTES
    limit = minutes(10, per_gigabyte=80, of=lambda wildcards: inputs)
    assert [limit(None, [], attempt) for attempt in (1, 2, 3)] == [20, 40, 80]
