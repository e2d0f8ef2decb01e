"""Each method's plain reference against autograd, and its steps against their bounds."""

import importlib

import numpy as np
import pytest

from firth.methods.glove import reference as glove
from firth.methods.glove.spec import GloveOptions
from firth.methods.word2vec import reference as word2vec


@pytest.fixture
def torch():
    pytest.importorskip("torch.autograd")  # A bare "torch" could be the folder tests/torch.
    return importlib.import_module("torch")


@pytest.mark.parametrize(
    ("kind", "given"), [("SkipGram", [[1], [4]]), ("CBOW", [[1, 1, 2], [0, 4, 3]])]
)
def test_word2vec_s_gradients_equal_autograd(kind, given, torch):
    import firth.torch

    torch.manual_seed(0)
    module = getattr(firth.torch, kind)(5, 3).double()
    targets = [2, 4]
    negatives = [[0, 2, 2], [1, 3, 4]]
    batch = torch.tensor(given).squeeze(1), torch.tensor(targets), torch.tensor(negatives)
    loss = 2 * module(*batch)
    expected = torch.autograd.grad(-loss, list(module.parameters()))
    matrices = (parameter.detach().numpy() for parameter in module.parameters())
    found = word2vec.gradients(*matrices, map(word2vec.Example, given, targets, negatives), k=3)
    for by_reference, by_autograd in zip(found, (loss.item(), *expected), strict=True):
        np.testing.assert_allclose(by_reference, by_autograd)


def test_glove_s_gradient_equals_autograd(torch):
    from firth.torch import GloVe

    torch.manual_seed(0)
    module = GloVe(3, 4, x_max=5, alpha=0.5).double()
    counts = np.array([0.5, 2, 40])
    for biases in (module.word_biases, module.context_biases):
        torch.nn.init.normal_(biases.weight)
    loss = 3 * module(torch.tensor([1, 1, 1]), torch.arange(3), torch.tensor(counts)) / 2
    to_words, _, to_biases, _ = torch.autograd.grad(-loss, list(module.parameters()))
    words, contexts, word_biases, context_biases = (
        parameter.detach().numpy() for parameter in module.parameters()
    )
    word_row = np.hstack([words[1], word_biases[1], 1])
    context_rows = np.hstack([contexts, np.ones((3, 1)), context_biases])
    found, descent = glove.gradient(
        word_row, context_rows, counts, 5, GloveOptions(x_max=5, alpha=0.5)
    )
    assert found == pytest.approx(loss.item())
    np.testing.assert_allclose(descent, [*to_words[1], *to_biases[1], 0])


@pytest.mark.parametrize(("gradient", "length"), [(1, 2 / 10), (1e6, 2 / 4)])
def test_a_word2vec_step_is_adagrad_s_up_to_its_bound(gradient, length):
    rows, accumulators = np.zeros((1, 1)), np.array([99.0])
    word2vec.step(rows, accumulators, np.array([[gradient]]), rate=2, clipping=16)
    assert (rows[0, 0], accumulators[0]) == pytest.approx((length, 99 + gradient**2))


def test_a_glove_step_removes_no_more_than_its_share_of_an_error():
    context, error = np.array([300.0, 400]), 0.001
    change, _ = glove.step(error**2 / 2, error * context, accumulator=1, rate=3, clipping=16)
    assert change @ context == pytest.approx(error * 3 / 4)
