"""Every kernel that training uses stays within its arrays."""

import pytest
from corpora import zipf_lines

import firth


@pytest.mark.parametrize(
    "options",
    [
        {"method": "cbow", "epochs": 2, "subwords": True, "phrases": True},
        {"method": "skipgram", "epochs": 2, "window": "all"},
        {"method": "hybrid", "epochs": 2},
        {"method": "glove", "epochs": 2},
        {"method": "svd"},
    ],
    ids=lambda options: options["method"],
)
def test_training_passes_every_check_and_gives_the_usual_bytes(options, monkeypatch):
    def train(is_checked):
        monkeypatch.setenv("FIRTH_CHECK_KERNELS", str(int(is_checked)))
        return firth.train(zipf_lines(500), dim=16, min_count=1, threads=3, quiet=True, **options)

    assert train(is_checked=True).matrix.tobytes() == train(is_checked=False).matrix.tobytes()
