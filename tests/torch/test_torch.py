import numpy as np
import pytest
import torch
from corpora import purity, same_model, topic_lines, zipf_lines
from torch import nn
from torch.nn import functional

import firth
from firth import torch as ft
from firth._runtime.options import ResourceOptions
from firth.methods.choice import choose, with_recipe
from firth.torch.recipes import RecipeBackend


def test_pairs_and_windows_reach_both_sides_and_stop_at_a_segment_s_end():
    corpus = firth.encode([[0, 1, 2, 3], [4], [5, 6]], min_count=1)
    pairs = sorted(
        tuple(map(int, pair))
        for batch in ft.Pairs(corpus, 2).batches(5)
        for pair in zip(*batch, strict=True)
    )
    near = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (5, 6)]
    assert pairs == sorted(near + [pair[::-1] for pair in near])
    contexts, centres = ft.Windows(corpus, 2)[torch.arange(6)]
    assert centres.tolist() == [0, 1, 2, 3, 5, 6]
    assert contexts[[0, 2, 5]].tolist() == [[-1, -1, 1, 2], [0, 1, 3, -1], [-1, 5, -1, -1]]


def test_cells_are_the_matrix_also_through_a_data_loader():
    counts = firth.count(zipf_lines(30), min_count=1)
    ((words, contexts, values),) = torch.utils.data.DataLoader(ft.Cells(counts), counts.size)
    np.testing.assert_allclose(counts.matrix.toarray()[words, contexts], values, rtol=1e-6)
    assert len(values) == counts.matrix.nnz


def test_the_look_up_equals_the_one_hot_product():
    module, first = ft.SkipGram(50, 8), nn.Linear(50, 8, bias=False)
    assert 0.95 < module.inputs.weight.abs().max() / first.weight.abs().max() < 1.05
    first.weight.data = module.inputs.weight.T
    words = torch.tensor([3, 49, 3])
    torch.testing.assert_close(
        module.logits(words), module.outputs(first(functional.one_hot(words, 50).float()))
    )


def test_glove_s_loss_by_hand():
    module = ft.GloVe(2, 1, x_max=16, alpha=0.5)
    for layer, values in zip(module.children(), ([1, 2], [3, 4], [0.5, 0], [0, -1]), strict=True):
        layer.weight.data = torch.tensor(values).float()[:, None]
    loss = module(torch.tensor([0, 1]), torch.tensor([1, 0]), torch.tensor([4.0, 100.0]))
    assert loss.item() == pytest.approx((0.5 * (3.5 - np.log(4)) ** 2 + (6 - np.log(100)) ** 2) / 2)


@pytest.mark.parametrize(("kind", "examples"), [(ft.SkipGram, ft.Pairs), (ft.CBOW, ft.Windows)])
def test_a_user_s_own_loop_with_negative_sampling(kind, examples):
    torch.manual_seed(0)
    corpus = firth.encode(topic_lines())
    module, negatives = kind(len(corpus.words), 16), ft.Negatives(corpus)
    optimizer = torch.optim.Adam(module.parameters(), 0.02)
    for given, targets in examples(corpus, 2).batches(128):
        optimizer.zero_grad()
        module(given, targets, negatives.draw(len(targets), 5)).backward()
        optimizer.step()
    assert purity(ft.to_model(module, corpus)) > 0.95


def test_a_model_becomes_an_embedding(model):
    assert (ft.to_embedding(model).weight.numpy() == model.matrix).all()
    embedding, missing = ft.embedding_for(model, ["<pad>", "B1", "a2"], freeze=False)
    assert missing == ["<pad>"]
    assert embedding.weight.tolist() == [[0] * 16, model["b1"].tolist(), model["a2"].tolist()]
    assert embedding.weight.requires_grad


def test_the_glove_recipe_equals_a_dense_loop():
    lines, options = zipf_lines(400), {"recipe": "glove-pytorch", "dim": 12, "epochs": 2}
    model, choice = firth.train(lines, quiet=True, **options), choose(with_recipe(options))
    counts, backend = (
        firth.count(lines, window=5, min_count=1),
        RecipeBackend(choice, ResourceOptions(), None, None),
    )
    recipe = backend.trainer(backend.job(counts, choice.for_corpus(counts.counts), None))
    dense = ft.GloVe(len(model), 12, x_max=100, alpha=0.75)
    dense.load_state_dict(recipe.module.state_dict())
    optimizer, losses = torch.optim.Adagrad(dense.parameters(), lr=0.05), []
    for step in range(2 * recipe.steps_per_epoch):
        optimizer.zero_grad()
        loss = dense(*recipe.batch(*divmod(step, recipe.steps_per_epoch)))
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    assert recipe.steps_per_epoch > 3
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
    assert model.loss_curve[0] == pytest.approx(np.log(60), rel=0.02)
    assert purity(model) > 0.95
    assert same_model(firth.train(topic_lines(), threads=1, **options), model)


def test_row_adagrad_keeps_pytorch_s_contract():
    def run(kind, sparse):
        torch.manual_seed(0)
        first, second, dense = (*(nn.Embedding(5, 3, sparse=sparse) for _ in "12"), nn.Linear(3, 1))
        optimizer = kind(
            [{"params": first.parameters()}, {"params": dense.parameters(), "lr": 0.5}]
        )
        optimizer.add_param_group({"params": second.parameters(), "lr": 0.1})

        def closure():
            optimizer.zero_grad()
            rows = torch.tensor([1, 1, 4])
            loss = dense(first(rows) * second(rows)).square().sum()
            loss.backward()
            return loss

        losses = [optimizer.step(closure).item() for _ in range(2)]
        optimizer.load_state_dict(optimizer.state_dict())
        optimizer.step(closure)
        return torch.tensor(losses), first.weight, second.weight, dense.weight, dense.bias

    torch.testing.assert_close(run(ft.RowAdagrad, True), run(torch.optim.Adagrad, False))
