"""The PyTorch modules, their examples and their optimiser, and the recipes that join them."""

import numpy as np
import pytest
import torch
from corpora import purity, same_model, topic_lines, zipf_lines
from torch import nn
from torch.nn import functional

import firth
from firth._runtime.options import ResourceOptions
from firth.methods.choice import choose, with_recipe
from firth.torch import (
    CBOW,
    Cells,
    GloVe,
    Negatives,
    Pairs,
    RowAdagrad,
    SkipGram,
    Windows,
    embedding_for,
    to_embedding,
    to_model,
)
from firth.torch.recipes import RecipeBackend


@pytest.fixture
def three_segments():
    """A corpus in which each word is its own id."""
    return firth.encode([[0, 1, 2, 3], [4], [5, 6]], min_count=1)


def test_pairs_reach_both_sides_and_stop_at_a_segment_s_end(three_segments):
    pairs = []
    for centres, contexts in Pairs(three_segments, window=2).batches(5):
        pairs += zip(centres.tolist(), contexts.tolist(), strict=True)
    rightwards = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (5, 6)]
    leftwards = [(right, left) for left, right in rightwards]
    assert sorted(pairs) == sorted(rightwards + leftwards)


def test_windows_are_padded_at_a_segment_s_end(three_segments):
    contexts, centres = Windows(three_segments, window=2)[torch.arange(6)]
    assert centres.tolist() == [0, 1, 2, 3, 5, 6]  # The word 4 has no context.
    assert contexts[[0, 2, 5]].tolist() == [[-1, -1, 1, 2], [0, 1, 3, -1], [-1, 5, -1, -1]]


def test_cells_are_the_matrix_also_through_a_data_loader():
    counts = firth.count(zipf_lines(30), min_count=1)
    (only_batch,) = torch.utils.data.DataLoader(Cells(counts), batch_size=counts.size)
    words, contexts, values = only_batch
    np.testing.assert_allclose(counts.matrix.toarray()[words, contexts], values, rtol=1e-6)
    assert len(values) == counts.matrix.nnz


def test_the_look_up_equals_the_one_hot_product():
    torch.manual_seed(0)
    module = SkipGram(50, 8)
    linear = nn.Linear(50, 8, bias=False)
    ratio_of_starting_ranges = module.inputs.weight.abs().max() / linear.weight.abs().max()
    assert 0.95 < ratio_of_starting_ranges < 1.05

    linear.weight.data = module.inputs.weight.T
    words = torch.tensor([3, 49, 3])
    one_hot = functional.one_hot(words, 50).float()
    torch.testing.assert_close(module.logits(words), module.outputs(linear(one_hot)))


def test_glove_s_loss_by_hand():
    module = GloVe(words=2, dim=1, x_max=16, alpha=0.5)
    module.words.weight.data = torch.tensor([[1.0], [2.0]])
    module.contexts.weight.data = torch.tensor([[3.0], [4.0]])
    module.word_biases.weight.data = torch.tensor([[0.5], [0.0]])
    module.context_biases.weight.data = torch.tensor([[0.0], [-1.0]])
    loss = module(torch.tensor([0, 1]), torch.tensor([1, 0]), torch.tensor([4.0, 100.0]))
    rare_pair = (4 / 16) ** 0.5 * (1 * 4 + 0.5 - 1 - np.log(4)) ** 2
    frequent_pair = (2 * 3 - np.log(100)) ** 2
    assert loss.item() == pytest.approx((rare_pair + frequent_pair) / 2)


@pytest.mark.parametrize(("module_class", "examples_class"), [(SkipGram, Pairs), (CBOW, Windows)])
def test_a_user_s_own_loop_with_negative_sampling(module_class, examples_class):
    torch.manual_seed(0)
    corpus = firth.encode(topic_lines())
    module = module_class(len(corpus.words), 16)
    negatives = Negatives(corpus)
    optimizer = torch.optim.Adam(module.parameters(), 0.02)
    for input_ids, targets in examples_class(corpus, window=2).batches(128):
        optimizer.zero_grad()
        module(input_ids, targets, negatives.draw(len(targets), 5)).backward()
        optimizer.step()
    assert purity(to_model(module, corpus)) > 0.95


def test_a_model_becomes_an_embedding(model):
    assert (to_embedding(model).weight.numpy() == model.matrix).all()
    embedding, missing = embedding_for(model, ["<pad>", "B1", "a2"], freeze=False)
    assert missing == ["<pad>"]
    assert embedding.weight.tolist() == [[0] * 16, model["b1"].tolist(), model["a2"].tolist()]
    assert embedding.weight.requires_grad


def test_the_glove_recipe_equals_a_dense_loop():
    lines = zipf_lines(400)
    options = {"recipe": "glove-pytorch", "dim": 12, "epochs": 2}
    model = firth.train(lines, quiet=True, **options)

    # A second, untrained trainer supplies the same starting weights and the same batches.
    counts = firth.count(lines, window=5, min_count=1)
    choice = choose(with_recipe(options))
    backend = RecipeBackend(choice, ResourceOptions(), output=None, steps=None)
    recipe = backend.trainer(backend.job(counts, choice.for_data(counts), None))
    assert recipe.steps_per_epoch > 3

    dense = GloVe(len(model), 12, x_max=100, alpha=0.75)
    dense.load_state_dict(recipe.module.state_dict())
    optimizer = torch.optim.Adagrad(dense.parameters(), lr=0.05)
    losses = []
    for epoch in range(2):
        for step in range(recipe.steps_per_epoch):
            optimizer.zero_grad()
            loss = dense(*recipe.batch(epoch, step))
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    assert model.loss_curve == pytest.approx(losses, rel=1e-4)
    np.testing.assert_allclose(model.matrix, dense.vectors().detach(), atol=1e-4)


def test_options_override_a_recipe_and_steps_stop_it():
    model = firth.train(["A, b  A,"], recipe="glove-pytorch", steps=3, window=1, quiet=True)
    assert (model.words, model.dim, len(model.loss_curve)) == (["A,", "b"], 300, 3)
    assert (model.settings["window"], model.settings["x_max"]) == (1, 100)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_the_softmax_recipe_learns_and_repeats(method):
    options = {"recipe": "skipgram-softmax", "method": method, "steps": 600, "quiet": True}
    model = firth.train(topic_lines(), **options)
    assert (model.dim, len(model.loss_curve)) == (30, 600)
    assert model.loss_curve[0] == pytest.approx(np.log(60), rel=0.02)  # A guess among 60 words.
    assert purity(model) > 0.95
    assert same_model(firth.train(topic_lines(), threads=1, **options), model)


def take_three_steps(optimizer_class, sparse):
    """Use groups, a late group, a closure and a reloaded state. Return the losses and weights."""
    torch.manual_seed(0)
    embedding = nn.Embedding(5, 3, sparse=sparse)
    late_embedding = nn.Embedding(5, 3, sparse=sparse)
    linear = nn.Linear(3, 1)
    optimizer = optimizer_class(
        [{"params": embedding.parameters()}, {"params": linear.parameters(), "lr": 0.5}]
    )
    optimizer.add_param_group({"params": late_embedding.parameters(), "lr": 0.1})

    def closure():
        optimizer.zero_grad()
        rows = torch.tensor([1, 1, 4])
        loss = linear(embedding(rows) * late_embedding(rows)).square().sum()
        loss.backward()
        return loss

    losses = torch.tensor([optimizer.step(closure).item() for _ in range(2)])
    optimizer.load_state_dict(optimizer.state_dict())
    optimizer.step(closure)
    return losses, embedding.weight, late_embedding.weight, linear.weight, linear.bias


def test_row_adagrad_keeps_pytorch_s_contract():
    torch.testing.assert_close(
        take_three_steps(RowAdagrad, sparse=True),
        take_three_steps(torch.optim.Adagrad, sparse=False),
    )
