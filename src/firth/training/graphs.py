"""A run on a graph: which options apply, and the defaults that differ from a text's."""

from firth._io.messages import note
from firth._runtime.options import ResourceOptions
from firth.config.options import Given, flag, group_of, options_of
from firth.corpus.options import GraphOptions, VocabularyOptions
from firth.corpus.vocabulary import SourceOrStage, Vocabulary
from firth.errors import InputError, SettingsError
from firth.methods.choice import CPU, AnyMethod, choose, method_options
from firth.methods.declarations import MethodOptions
from firth.methods.registry import METHODS
from firth.methods.svd.method import SVD
from firth.methods.word2vec.method import SKIPGRAM
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.words.options import TokenizerOptions

# The SVD gives the best vectors, but it counts pairs of nodes, and those grow with their square.
MOST_NODES_FOR_SVD = 20_000
# As node2vec has them. A hub is not a stop word, so nothing is subsampled.
_WORD2VEC_DEFAULTS = {"window": 10, "epochs": 1, "subsample": 0.0}

_OPTIONS_OF_EDGE_LISTS = ("column", "encoding", "input_format")
_OPTIONS_OF_TEXTS = (
    *options_of(ReadingOptions),
    *options_of(SelectionOptions),
    *options_of(TokenizerOptions),
    *options_of(VocabularyOptions),
    "subwords",
    "pool_forms",
)
_NOT_WITH_GRAPH = ("init", "resamples", "cluster", "recipe")


def with_walks(source: SourceOrStage, given: Given) -> tuple[SourceOrStage, Given]:
    """With --graph, replace the source by its walks, and complete the options for those."""
    if not given.get("graph"):
        _refuse_signs_of_a_graph(source, given)
        return source, given
    from firth.corpus.graphs.encode import WHOLE_NAMES, encode_graph  # It imports SciPy.

    if isinstance(source, Vocabulary):
        raise InputError(f"{source.name} is an encoded corpus, and --graph reads edges.")
    changed = {name: value for name, value in given.items() if value != WHOLE_NAMES.get(name)}
    _refuse_other_options(changed)
    given = {name: value for name, value in given.items() if name not in WHOLE_NAMES}
    choose(given, SKIPGRAM)  # It refuses another method's option, before the graph is read.
    walks = encode_graph(source, given, group_of(MethodOptions, given).seed)
    method = _method_for(len(walks.words), given)
    defaults = {} if method.learns_from_counts else _WORD2VEC_DEFAULTS
    return walks, {"method": method.name, "pool_forms": False, **defaults, **given}


def _method_for(nodes: int, given: Given) -> AnyMethod:
    if "method" in given:
        return METHODS[given["method"]]
    lacked = method_options().keys() - options_of(SVD.options).keys()
    obstacles = [flag(name) for name in given if name in lacked and given[name] is not False]
    if given.get("device", CPU) not in SVD.trainers:
        obstacles.append(f"--device {given['device']}")
    if nodes > MOST_NODES_FOR_SVD:
        obstacles.append(f"over {MOST_NODES_FOR_SVD:,} nodes")
    if not obstacles:
        return SVD
    message = f"with {obstacles[0]}, the method is {SKIPGRAM.name} and not {SVD.name}"
    note(message, group_of(ResourceOptions, given).quiet)
    return SKIPGRAM


def _refuse_other_options(given: Given) -> None:
    for name in _NOT_WITH_GRAPH:
        if given.get(name):
            raise SettingsError(f"{flag(name)} cannot be combined with --graph.")
    for name in _OPTIONS_OF_TEXTS:
        if given.get(name) and name not in _OPTIONS_OF_EDGE_LISTS:
            raise SettingsError(
                f"{flag(name)} does not apply with --graph, which keeps every node and its name."
            )


def _refuse_signs_of_a_graph(source: SourceOrStage, given: Given) -> None:
    for name in options_of(GraphOptions):
        if given.get(name):
            raise SettingsError(f"{flag(name)} applies only with --graph.")
    if hasattr(source, "is_multigraph") or hasattr(source, "tocsr"):
        raise InputError(
            f"a {type(source).__name__} is not a corpus. If it is a graph, pass graph=True."
        )
