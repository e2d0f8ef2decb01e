"""Training on a real Ray cluster of two nodes, each with its own object store."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import ray
import trustme
from corpora import purity, same_model, topic_lines, zipf_lines
from places import PROJECT
from ray.cluster_utils import Cluster

import firth
from firth._runtime.options import ResourceOptions
from firth.cluster import backend, connection, ray_settings, shards
from firth.corpus.encode import reader_for
from firth.corpus.options import CorpusSettings
from firth.errors import InputError, ResourceError, SettingsError
from firth.training.checkpoints import Checkpoints

pytestmark = pytest.mark.xdist_group("ray")

SMALL = {"dim": 16, "epochs": 4, "quiet": True}
PRIVATE = {own.variable: "0" for own in (ray_settings.LOOPBACK, ray_settings.NO_USAGE_REPORTS)}
NODE = {"num_cpus": 1, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}


@pytest.fixture(scope="module")
def store():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*server.get_host_and_port()))
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_EC2_METADATA_DISABLED"):
            patch.setenv(name, "true")
        patch.setenv("NO_PROXY", "127.0.0.1")
        yield
    server.stop()


@pytest.fixture(scope="module")
def nodes(store):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in PRIVATE.items():
            patch.setenv(name, value)
        quick = {
            "health_check_initial_delay_ms": 0,
            "health_check_period_ms": 1000,
            "health_check_failure_threshold": 3,
        }
        head = NODE | {"include_dashboard": False, "_system_config": quick}
        cluster = Cluster(initialize_head=True, head_node_args=head)
        cluster.add_node(**NODE)
        yield cluster
        cluster.shutdown()


@pytest.fixture
def text():
    Path("text.txt").write_text("\n".join(zipf_lines(6000, 2000)))
    return "text.txt"


def kill_a_worker():
    def kill(epoch):
        if epoch.number == 1:
            ours = psutil.Process().children(recursive=True)
            next(
                own
                for own in ours
                if own.status() != "zombie" and "ray::Actor" in " ".join(own.cmdline())
            ).kill()

    return kill


def test_glove_has_one_machine_s_bytes_though_a_worker_dies(nodes, text):
    Path("line.txt").write_text(" ".join(zipf_lines(3000, 2000, seed=1)))
    Path("more.csv").write_text("text\nw1 w2\nw3 w1")
    paths, options = [text, "more.csv", "line.txt"], SMALL | {"method": "glove"}
    spread = firth.train(
        paths, cluster=nodes.address, workers=3, callback=kill_a_worker(), **options
    )
    alone = firth.train(paths, **options)
    assert same_model(spread, alone)
    assert (spread.loss_curve, spread.corpus, spread.settings) == (
        alone.loss_curve,
        alone.corpus,
        alone.settings,
    )


def test_word2vec_repeats_through_a_death_and_a_resume(nodes, topics, monkeypatch):
    options = SMALL | {"cluster": nodes.address, "method": "skipgram", "subsample": 0}
    unbroken = firth.train(topics, **options)
    assert purity(unbroken) > 0.95
    calls = iter(range(999))
    monkeypatch.setattr(
        Checkpoints, "is_due", lambda _: next(calls) == 20 and signal.raise_signal(signal.SIGINT)
    )
    with pytest.raises(KeyboardInterrupt):
        firth.train(topics, output="model", callback=kill_a_worker(), **options)
    assert same_model(firth.train(topics, output="model", resume=True, **options), unbroken)


def test_a_corpus_on_s3(nodes, text):
    import s3fs

    files = s3fs.S3FileSystem()
    files.mkdir("corpora")
    files.put(text, "corpora/wiki/text.txt")
    options = SMALL | {"method": "glove"}
    assert same_model(
        firth.train("s3://corpora/wiki", cluster=nodes.address, **options),
        firth.train(text, **options),
    )
    assert firth.vocab("s3://corpora/*/*.txt") == firth.vocab(text)


def test_a_node_that_cannot_serve_is_named(nodes, text, monkeypatch):
    with open(text) as own, pytest.raises(InputError, match=r"the node .* cannot read /dev/fd"):
        firth.train(
            f"/dev/fd/{own.fileno()}", cluster=nodes.address
        )  # A path of this process alone.
    monkeypatch.setattr(connection, "__version__", "0.0.1")
    with pytest.raises(ResourceError, match=f"has firth {firth.__version__}. Install firth 0.0.1"):
        firth.train(text, cluster=nodes.address)
    assert not ray.is_initialized()


def test_the_workers_of_a_node_share_its_memory(nodes, text, monkeypatch):
    def note(job, corpus, resources, actors):
        raise KeyError(resources.memory)

    monkeypatch.setattr(backend, "ReplicaTrainer", note)
    with pytest.raises(KeyError, match="1500000000"):
        firth.train(text, cluster=nodes.address, workers=4, memory="3GB", **SMALL)


def test_a_run_outlives_a_whole_node(nodes, text):
    def lose_a_node(epoch):
        if epoch.number == 2:
            nodes.remove_node(next(iter(nodes.worker_nodes)), allow_graceful=False)

    options = SMALL | {"method": "glove"}
    assert same_model(
        firth.train(text, cluster=nodes.address, callback=lose_a_node, **options),
        firth.train(text, **options),
    )


def test_a_private_cluster_stays_on_loopback_and_is_stopped(topics):
    script = """
import firth, psutil
def look(epoch):
    own = psutil.Process().children(recursive=True)
    links = [link for process in [psutil.Process(), *own] for link in process.net_connections()]
    print(*{link.laddr.ip.removeprefix("::ffff:") for link in links if link.status == "LISTEN"})
    print(own[0].environ()["RAY_USAGE_STATS_ENABLED"])
firth.train("topics.txt", method="cbow", dim=16, epochs=1, cluster="local", callback=look)
print(len(psutil.wait_procs(psutil.Process().children(recursive=True), 20)[1]))
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).split() == [
        b"127.0.0.1",
        b"0",
        b"0",
    ]


def test_ray_still_reads_the_settings_that_are_changed_for_it():
    changed = ray_settings.LOOPBACK, ray_settings.NO_UPLOAD, ray_settings.ONE_TRY
    script = "import sys, ray._private.ray_constants as c\n"
    script += "print(*(int(getattr(c, name)) for name in sys.argv[1:]))"
    found = subprocess.check_output(
        [sys.executable, "-c", script, *(own.constant for own in changed)],
        env=os.environ | {own.variable: str(own.value) for own in changed},
    )
    assert list(map(int, found.split())) == [own.value for own in changed]


@pytest.fixture
def own_ray():
    """The environment of a machine that has never run Ray, with TLS on."""
    authority = trustme.CA()
    leaf, folder = (
        authority.issue_cert("localhost", *(f"127.0.0.{at}" for at in (1, 2, 3))),
        Path.cwd().parent,
    )
    pems = {"CA_CERT": authority.cert_pem, "SERVER_KEY": leaf.private_key_pem}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    for name, pem in (pems | {"SERVER_CERT": leaf.cert_chain_pems[0]}).items():
        environment[f"RAY_TLS_{name}"] = str(folder / name)
        pem.write_to_path(folder / name)
    with tempfile.TemporaryDirectory() as home:  # Its sockets need a short path.
        programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        places = {"HOME": home, "RAY_TMPDIR": home, "PATH": programs}
        yield environment | PRIVATE | places | {"RAY_USE_TLS": "1"}
        ours = psutil.process_iter(["environ"])
        ours = [own for own in ours if (own.info["environ"] or {}).get("RAY_TMPDIR") == home]
        for process in ours:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(ours, 2)


def test_the_manual_s_lines_start_a_cluster_with_a_token_and_tls(own_ray, text):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    (page,) = PROJECT.glob("docs/**/cluster.md")
    lines = page.read_text().partition("```sh\n")[2].partition("```")[0]
    for old, new in {"6379": port, "HEAD": "127.0.0.2", "s3://bucket/corpus/": text}.items():
        lines = lines.replace(old, new)
    *starts, train = (shlex.split(line, comments=True) for line in lines.splitlines())
    for number, command in enumerate(starts, 1):
        # Ray takes 127.0.0.1 to mean the public address, and joins no node in its loopback mode.
        node = ["--node-ip-address", f"127.0.0.{number}", "--object-store-memory", "100000000"]
        subprocess.run(
            [*command, *[*node, "--num-cpus", "1"] * ("start" in command)],
            env=own_ray | {ray_settings.LOOPBACK.variable: str(int("--address" in command))},
            check=True,
            stdout=subprocess.DEVNULL,
        )

    train += ["--dim", "16", "--epochs", "4"]
    stranger = own_ray | {"RAY_AUTH_TOKEN": "0" * 64}
    refusal = subprocess.run(train, env=stranger, capture_output=True, text=True)
    assert refusal.stderr.splitlines()[-1].endswith("RAY_AUTH_MODE=disabled, set that here too.")
    under_uv = ["uv", "run", "--no-project", "--offline"] * bool(
        shutil.which("uv", path=own_ray["PATH"])
    )
    subprocess.run([*under_uv, *train], env=own_ray, check=True)
    assert same_model(firth.load("model"), firth.train(text, method="glove", **SMALL))
    assert not list(Path(own_ray["RAY_TMPDIR"]).rglob("working_dir_files/*"))


@pytest.mark.parametrize("answers", [False, True])
def test_an_unreachable_cluster_is_an_error(topics, answers):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if answers:
            server.listen()
        command = [sys.executable, "-m", "firth", "train", topics, "-o", "model", "--cluster"]
        address = f"127.0.0.1:{server.getsockname()[1]}"
        run = subprocess.run([*command, address], capture_output=True, text=True)
    assert run.returncode == 1
    assert "Error: cannot reach a Ray cluster at 127" in run.stderr


@pytest.mark.parametrize(
    "options", [{"method": "svd"}, {"phrases": True}, {"resamples": 2}, {"window": "all"}]
)
def test_an_option_that_a_cluster_lacks_is_refused(options):
    with pytest.raises(SettingsError, match="does not work with --cluster"):
        firth.train("text.txt", cluster="local", **options)


def test_a_cluster_needs_files():
    with pytest.raises(SettingsError, match="must be files"):
        firth.train(topic_lines(), cluster="local")


def test_shards_cut_a_file_between_words():
    Path("text.txt").write_text("\ufeff" + "åäö bc\n" * 3000)
    settings = CorpusSettings.of({})
    resources = ResourceOptions()
    reader = reader_for(settings, resources)
    cut = shards.cut_shards([Path("text.txt")], 7, reader)
    vocabularies = [shards.read_shard(shard, settings, resources, reader)[0] for shard in cut]
    assert len(cut) == 7
    assert all(set(own.words) == {"åäö", "bc"} for own in vocabularies)
    assert sum(own.counts.sum() for own in vocabularies) == 6000
