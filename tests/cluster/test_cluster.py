"""Training on a real Ray cluster of two nodes, each with its own object store."""

import itertools
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import ray
import trustme
from corpora import purity, same_model, topic_lines, zipf_lines
from places import PROJECT
from ray.cluster_utils import Cluster

import firth
from firth._runtime.options import ResourceOptions
from firth.cluster import backend, connection, shards
from firth.cluster.ray_settings import LOOPBACK, NO_UPLOAD, NO_USAGE_REPORTS, ONE_TRY
from firth.corpus.encoding.encode import reader_for
from firth.corpus.options import CorpusSettings
from firth.errors import InputError, ResourceError, SettingsError
from firth.training.checkpoints import Checkpoints
from firth.training.settings import ClusterOptions

pytestmark = pytest.mark.xdist_group("ray")

SMALL = {"dim": 16, "epochs": 4, "quiet": True}
SMALL_GLOVE = SMALL | {"method": "glove"}
PRIVATE_ENVIRONMENT = {LOOPBACK.variable: "0", NO_USAGE_REPORTS.variable: "0"}
NODE = {"num_cpus": 1, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def s3_port():
    """The port at which this process, and those that it starts, look for S3."""
    port = free_port()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_EC2_METADATA_DISABLED"):
            patch.setenv(name, "true")
        patch.setenv("NO_PROXY", "127.0.0.1")
        yield port


@pytest.fixture
def mock_s3(s3_port):
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=s3_port, verbose=False)
    server.start()
    yield
    server.stop()


@pytest.fixture
def no_actors(monkeypatch):
    """For a test that ends before training. Each actor takes a second to start."""
    monkeypatch.setattr(backend, "ActorPool", lambda cluster, _: SimpleNamespace(size=1))


@pytest.fixture(scope="module")
def cluster(s3_port):
    """Two nodes. They inherit the address of the mock of S3."""
    notice_deaths_quickly = {
        "health_check_initial_delay_ms": 0,
        "health_check_period_ms": 1000,
        "health_check_failure_threshold": 3,
    }
    head = NODE | {"include_dashboard": False, "_system_config": notice_deaths_quickly}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in PRIVATE_ENVIRONMENT.items():
            patch.setenv(name, value)
        cluster = Cluster(initialize_head=True, head_node_args=head)
        cluster.add_node(**NODE)
        yield cluster
        cluster.shutdown()


@pytest.fixture
def text():
    Path("text.txt").write_text("\n".join(zipf_lines(6000, 2000)))
    return "text.txt"


def environment_without_ray():
    return {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}


def is_actor(process):
    return process.status() != "zombie" and "ray::Actor" in " ".join(process.cmdline())


def kill_a_worker_after_the_first_epoch(epoch):
    if epoch.number == 1:
        descendants = psutil.Process().children(recursive=True)
        next(filter(is_actor, descendants)).kill()


@pytest.mark.slow
def test_glove_has_one_machine_s_bytes_though_a_worker_dies(cluster, text):
    Path("line.txt").write_text(" ".join(zipf_lines(3000, 2000, seed=1)))
    Path("more.csv").write_text("text\nw1 w2\nw3 w1")
    paths = [text, "more.csv", "line.txt"]
    on_cluster = firth.train(
        paths,
        cluster=cluster.address,
        workers=3,
        callback=kill_a_worker_after_the_first_epoch,
        **SMALL_GLOVE,
    )
    on_one_machine = firth.train(paths, **SMALL_GLOVE)
    assert same_model(on_cluster, on_one_machine)
    assert on_cluster.loss_curve == on_one_machine.loss_curve
    assert on_cluster.corpus == on_one_machine.corpus
    assert on_cluster.settings == on_one_machine.settings


@pytest.mark.slow
def test_workers_are_placed_on_the_nodes_in_turn(cluster):
    class Locator:
        def node(self):
            return ray.get_runtime_context().get_node_id()

    with closing(
        connection.Cluster(ClusterOptions(cluster=cluster.address, workers=4), 1)
    ) as joined:
        actors = joined.start_actors(Locator)
        places = joined.get([actor.node.remote() for actor in actors])
    assert places == [node["NodeID"] for node in joined.nodes] * 2


@pytest.mark.slow
def test_word2vec_repeats_through_a_death_and_a_resume(cluster, topics, monkeypatch):
    options = SMALL | {"cluster": cluster.address, "method": "skipgram", "subsample": 0}
    unbroken = firth.train(topics, **options)
    assert purity(unbroken) > 0.95

    steps = itertools.count()

    def interrupt_at_step_40(checkpoints):
        if next(steps) == 40:
            signal.raise_signal(signal.SIGINT)
        return False

    monkeypatch.setattr(Checkpoints, "is_due", interrupt_at_step_40)
    with pytest.raises(KeyboardInterrupt):
        firth.train(topics, output="model", callback=kill_a_worker_after_the_first_epoch, **options)
    resumed = firth.train(topics, output="model", resume=True, **options)
    assert same_model(resumed, unbroken)


@pytest.mark.slow
def test_a_corpus_on_s3(cluster, mock_s3, text):
    import s3fs

    s3 = s3fs.S3FileSystem()
    s3.mkdir("corpora")
    s3.put(text, "corpora/wiki/text.txt")
    from_s3 = firth.train("s3://corpora/wiki", cluster=cluster.address, **SMALL_GLOVE)
    assert same_model(from_s3, firth.train(text, **SMALL_GLOVE))
    assert firth.vocab("s3://corpora/*/*.txt") == firth.vocab(text)


@pytest.mark.slow
def test_a_node_that_cannot_serve_is_named(cluster, no_actors, text, monkeypatch):
    with open(text) as file:
        path_in_this_process_only = f"/dev/fd/{file.fileno()}"
        with pytest.raises(InputError, match=r"the node .* cannot read /dev/fd"):
            firth.train(path_in_this_process_only, cluster=cluster.address)

    monkeypatch.setattr(connection, "__version__", "0.0.1")
    with pytest.raises(ResourceError, match=f"has firth {firth.__version__}. Install firth 0.0.1"):
        firth.train(text, cluster=cluster.address)
    assert not ray.is_initialized()


@pytest.mark.slow
def test_the_workers_of_a_node_share_its_memory(cluster, no_actors, text, monkeypatch):
    def stop_and_tell_memory(job, corpus, resources, actors):
        raise KeyError(resources.memory)

    monkeypatch.setattr(backend, "ReplicaTrainer", stop_and_tell_memory)
    with pytest.raises(KeyError, match="1500000000"):  # Each node has two of the four workers.
        firth.train(text, cluster=cluster.address, workers=4, memory="3GB", **SMALL)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["glove", "skipgram"])
def test_a_run_outlives_a_whole_node(cluster, text, method):
    def lose_a_node(epoch):
        if epoch.number == 2:
            cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)

    options = SMALL | {"method": method, "cluster": cluster.address, "epochs": 3}
    unbroken = firth.train(text, **options)
    survivor = firth.train(text, callback=lose_a_node, **options)
    cluster.add_node(**NODE)
    assert same_model(survivor, unbroken)


WATCH_A_PRIVATE_CLUSTER = """
import firth, psutil

driver = psutil.Process()

def print_hosts_and_reporting(epoch):
    children = driver.children(recursive=True)
    sockets = [socket for process in [driver, *children] for socket in process.net_connections()]
    hosts = [socket.laddr.ip for socket in sockets if socket.status == "LISTEN"]
    print(*{host.removeprefix("::ffff:") for host in hosts})
    print(children[0].environ()["RAY_USAGE_STATS_ENABLED"])

options = {"method": "cbow", "dim": 16, "epochs": 1}
firth.train("topics.txt", cluster="local", callback=print_hosts_and_reporting, **options)
ended, alive = psutil.wait_procs(driver.children(recursive=True), 20)
print(len(alive))
"""


def test_a_private_cluster_stays_on_loopback_and_is_stopped(topics):
    command = [sys.executable, "-c", WATCH_A_PRIVATE_CLUSTER]
    output = subprocess.check_output(command, env=environment_without_ray(), text=True)
    listening_hosts, usage_reporting, processes_left = output.splitlines()
    assert listening_hosts == "127.0.0.1"
    assert usage_reporting == "0"
    assert processes_left == "0"


PRINT_RAY_S_CONSTANTS = """
import sys
from ray._private import ray_constants

for name in sys.argv[1:]:
    print(int(getattr(ray_constants, name)))
"""


def test_ray_still_reads_the_settings_that_are_changed_for_it():
    settings = [LOOPBACK, NO_UPLOAD, ONE_TRY]
    constants = [setting.constant for setting in settings]
    variables = {setting.variable: str(setting.value) for setting in settings}
    command = [sys.executable, "-c", PRINT_RAY_S_CONSTANTS, *constants]
    output = subprocess.check_output(command, env=os.environ | variables, text=True)
    assert output.split() == list(variables.values())


def write_tls_files(folder):
    """Make a certificate for three loopback addresses. Return the variables that give it to Ray."""
    authority = trustme.CA()
    certificate = authority.issue_cert("localhost", "127.0.0.1", "127.0.0.2", "127.0.0.3")
    files = {
        "RAY_TLS_CA_CERT": authority.cert_pem,
        "RAY_TLS_SERVER_KEY": certificate.private_key_pem,
        "RAY_TLS_SERVER_CERT": certificate.cert_chain_pems[0],
    }
    variables = {"RAY_USE_TLS": "1"}
    for variable, pem in files.items():
        pem.write_to_path(folder / variable)
        variables[variable] = str(folder / variable)
    return variables


def kill_ray_processes_of(home):
    """`ray start` leaves daemons, which are known by the folder in their environment."""
    daemons = [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get("RAY_TMPDIR") == home
    ]
    for process in daemons:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(daemons, 2)


@pytest.fixture
def fresh_machine():
    """The environment of a machine that has never run Ray, with TLS on."""
    tls = write_tls_files(Path.cwd().parent)
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as home:  # Ray's sockets need a short path.
        folders = {"HOME": home, "RAY_TMPDIR": home, "PATH": programs}
        yield environment_without_ray() | PRIVATE_ENVIRONMENT | tls | folders
        kill_ray_processes_of(home)


def commands_in_the_manual(replacements):
    """Return the commands of the manual's `sh` block that starts a cluster."""
    (page,) = PROJECT.glob("docs/**/cluster.md")
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    (block,) = [block for block in blocks if "ray start" in block]
    for old, new in replacements.items():
        block = block.replace(old, new)
    return [shlex.split(line, comments=True) for line in block.splitlines()]


@pytest.mark.slow
def test_the_manual_s_lines_start_a_cluster_with_a_token_and_tls(fresh_machine, text):
    # Ray takes 127.0.0.1 to mean the public address, so the nodes get other loopback addresses.
    make_token, start_head, start_node, train = commands_in_the_manual(
        {"6379": str(free_port()), "HEAD": "127.0.0.2", "s3://bucket/corpus/": text}
    )
    small_node = ["--num-cpus", "1", "--object-store-memory", "100000000"]
    start_head += ["--node-ip-address", "127.0.0.2", *small_node]
    start_node += ["--node-ip-address", "127.0.0.3", *small_node]
    train += ["--dim", "16", "--epochs", "4"]

    quietly = {"check": True, "stdout": subprocess.DEVNULL}
    subprocess.run(make_token, env=fresh_machine, **quietly)
    subprocess.run(start_head, env=fresh_machine, **quietly)
    # In its loopback mode, Ray lets no node join a head.
    subprocess.run(start_node, env=fresh_machine | {LOOPBACK.variable: "1"}, **quietly)

    with_wrong_token = fresh_machine | {"RAY_AUTH_TOKEN": "0" * 64}
    refusal = subprocess.run(train, env=with_wrong_token, capture_output=True, text=True)
    assert refusal.stderr.splitlines()[-1].endswith("RAY_AUTH_MODE=disabled, set that here too.")

    if shutil.which("uv", path=fresh_machine["PATH"]):  # There Ray would upload the working folder.
        train = ["uv", "run", "--no-project", "--offline", *train]
    subprocess.run(train, env=fresh_machine, check=True)
    assert same_model(firth.load("model"), firth.train(text, **SMALL_GLOVE))
    uploads = Path(fresh_machine["RAY_TMPDIR"]).rglob("working_dir_files/*")
    assert not list(uploads)


@pytest.mark.parametrize("port_is_open", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_unreachable_cluster_is_an_error(topics, port_is_open):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if port_is_open:
            server.listen()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        command = [sys.executable, "-m", "firth", "train", topics, "-o", "model"]
        run = subprocess.run([*command, "--cluster", address], capture_output=True, text=True)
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
    seven = shards.cut_shards([Path("text.txt")], 7, reader)
    assert len(seven) == 7
    vocabularies = [shards.read_shard(shard, settings, resources, reader)[0] for shard in seven]
    assert all(set(vocabulary.words) == {"åäö", "bc"} for vocabulary in vocabularies)
    assert sum(vocabulary.counts.sum() for vocabulary in vocabularies) == 6000
