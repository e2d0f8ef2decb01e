"""Skip-gram and CBOW on replicas that take turns in this process."""

import itertools
import signal

import pytest
from corpora import purity, same_model
from in_process_actors import InProcessActors, train_on_replicas

import firth
from firth.cluster import replica, timetable
from firth.errors import DivergenceError, ResourceError
from firth.training.checkpoints import Checkpoints

OPTIONS = {"method": "skipgram", "dim": 16, "epochs": 3, "subsample": 0, "quiet": True}
STEPS_PER_EPOCH = 4


@pytest.fixture
def actors(monkeypatch):
    """Three replicas, which exchange only some of their words after a step."""
    monkeypatch.setattr(replica, "steps_in_epoch", lambda rounds, replicas: STEPS_PER_EPOCH)
    monkeypatch.setattr(timetable, "_FEWEST_EXCHANGES", 0)
    actors = InProcessActors(3)
    train_on_replicas(monkeypatch, actors)
    return actors


def after_each_step(monkeypatch, action):
    """Call `action` with each step's number. A checkpoint is saved if it returns True."""
    steps = itertools.count()
    monkeypatch.setattr(Checkpoints, "is_due", lambda checkpoints: action(next(steps)))


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_replicas_learn_the_topics_and_end_equal(actors, topics, method):
    assert purity(firth.train(topics, **OPTIONS | {"method": method})) > 0.95
    assert len({worker._trained.memory.tobytes() for worker in actors.workers.values()}) == 1


@pytest.mark.parametrize("last_step", [STEPS_PER_EPOCH - 1, STEPS_PER_EPOCH + 1])
def test_a_resumed_run_has_the_unbroken_run_s_bytes(actors, topics, monkeypatch, last_step):
    unbroken = firth.train(topics, **OPTIONS)

    def interrupt(step):
        if step == last_step:
            signal.raise_signal(signal.SIGINT)

    after_each_step(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        firth.train(topics, output="model", **OPTIONS)
    resumed = firth.train(topics, output="model", resume=True, **OPTIONS)
    assert same_model(resumed, unbroken)
    assert resumed.loss_curve == unbroken.loss_curve


def test_deaths_and_checkpoints_leave_the_bytes_as_they_were(actors, topics, monkeypatch):
    unbroken = firth.train(topics, **OPTIONS)

    def kill_or_save(step):
        if step in (1, 3, 6, 8):
            del actors.workers[step % actors.size]
        return step in (2, 5, 7)

    after_each_step(monkeypatch, kill_or_save)
    survivor = firth.train(topics, output="model", **OPTIONS)
    assert same_model(survivor, unbroken)
    assert survivor.loss_curve == unbroken.loss_curve


def test_workers_that_keep_dying_end_the_run(actors, topics, monkeypatch):
    monkeypatch.setattr(replica.Replica, "start", lambda worker, *args: 0)
    with pytest.raises(ResourceError, match="workers died 10 times"):
        firth.train(topics, **OPTIONS)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_huge_rate_is_an_error(actors, topics):
    with pytest.raises(DivergenceError):
        firth.train(topics, learning_rate=1e6, **OPTIONS)
