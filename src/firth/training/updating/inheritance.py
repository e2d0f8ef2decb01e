"""The options that an update takes from the earlier model.

An option that is left out is inherited. One that is given wins, unless the corpus would then give
words or vectors of another kind than the model's: that is refused.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any, NoReturn

from firth._io.messages import note, warn
from firth._runtime.options import ResourceOptions
from firth.config.options import Given, checked, group_of, options_of
from firth.corpus.encoding.encode import UpdateLimits
from firth.corpus.options import CorpusSettings
from firth.corpus.stages import COUNTS, Stage
from firth.corpus.vocabulary import SourceOrStage
from firth.errors import SettingsError
from firth.methods.choice import AnyMethod, method_options
from firth.methods.registry import DEFAULT, DEFAULT_FOR_COUNTS, METHODS, PLAIN_DEFAULT
from firth.model.loading import as_model
from firth.model.model import Model
from firth.text.options import is_grouped
from firth.text.words.tokenizer import Tokenizer
from firth.training.updating.probing import Probe

# The best values of these follow from the size of the new corpus, or do not shape the space.
_NOT_INHERITED = ("seed", "epochs", "learning_rate", "subsample", "subwords")
_COLUMN_OPTIONS = ("column", "group_by", "order_by")


@dataclass(frozen=True)
class Inheritance:
    """The model of `--init`, and what follows from it for a run."""

    model: Model
    source: SourceOrStage  # The corpus to read, as a look into an iterator uses some of it up.
    options: Given  # Those that were given, and those that are inherited.
    tokenizer: Tokenizer | None  # What cuts the corpus into words, if the options do not decide.
    # How the model reads. The result records this for the next update, even where it does not
    # apply to this corpus, as a table's columns do not apply to lists.
    reading: dict[str, Any]

    @property
    def is_frozen(self) -> bool:
        return bool(self.options.get("freeze"))

    @property
    def keeps_contexts(self) -> bool:
        return bool(self.options.get("keep_contexts"))

    def corpus_settings(self) -> CorpusSettings:
        """How the new corpus is encoded. Every use of a word that the model knows is kept."""
        settings = CorpusSettings.of(self.options, self.tokenizer)
        limits = UpdateLimits(
            **vars(settings.limits),
            known_words=frozenset(self.model.words),
            has_items=is_grouped(self.model.settings),
        )
        return settings._replace(limits=limits)


def was_trained_by_firth(model: Model) -> bool:
    """Other vectors have no record of how their corpus was read."""
    return "method" in model.settings


def inherit(source: SourceOrStage, given: Given, stage: Stage | None) -> Inheritance:
    """Open the model of `--init`, and complete the options from it.

    If the source is a `stage`, the options that it was made with must be among those given.
    """
    model = as_model(given["init"])
    _check_training(model, given)
    quiet = group_of(ResourceOptions, given).quiet
    options = {**_training_options(model, _method_for(model, given, stage)), **given}
    options.pop("subwords", None)  # The merger, and not the trainer, extends the model's n-grams.
    if model.resamples is not None and not given.get("freeze"):
        note(
            "the resamples of --init are left out, as its vectors move; --freeze keeps them", quiet
        )
    if stage and (stage.made_with.get("min_count", 1) > 1 or "max_vocab" in stage.made_with):
        note(
            f"{stage.name} was made without its rare words, so it cannot update those that the "
            "model of --init knows; the texts themselves can",
            quiet,
        )
    if not was_trained_by_firth(model):
        options.setdefault("keep_case", model.tokenizer.keep_case)
        return Inheritance(model, source, options, tokenizer=None, reading={})

    _check_spelling(model, given, stage)
    _check_kind_of_token(model, given, stage)
    options.setdefault("pretokenized", bool(model.settings.get("pretokenized")))
    if stage is None:
        probe = Probe(source, given)
        options.update(_token_option(model, given, probe))
        options.update(_column_options(model, given, probe))
        source = probe.source
    _warn_of_lost_conditions(model, given, stage)
    reading = _reading_to_record(model, given, options)
    if is_grouped(model.settings) and not model.tokenizer.pretokenized:
        # Models of format 2 had their baskets cut into words, and new baskets must match them.
        options.pop("baskets", None)
    return Inheritance(model, source, options, _tokenizer_for(model, given), reading)


def _method_for(model: Model, given: Given, stage: Stage | None) -> AnyMethod:
    """The method that is named; or else the model's, if that can go on from earlier vectors."""
    if "method" in given:
        named = METHODS[given["method"]]
        if named.adaptation is None:
            takers = ", ".join(name for name, method in METHODS.items() if method.adaptation)
            raise SettingsError(f"--init applies to {takers}; not to {named.name}.")
        return named
    method = METHODS.get(model.settings.get("method", ""), DEFAULT)
    if stage and stage.kind == COUNTS:
        return method if method.learns_from_counts and method.adaptation else DEFAULT_FOR_COUNTS
    if method.adaptation:
        return method
    message = f"with --init, the method is {PLAIN_DEFAULT.name} and not {method.name}"
    note(message, group_of(ResourceOptions, given).quiet)
    return PLAIN_DEFAULT


def _training_options(model: Model, method: AnyMethod) -> Given:
    """The method, and the settings that gave the model's space its shape."""
    inherited: dict[str, Any] = {}
    earlier_method = METHODS.get(model.settings.get("method", ""))
    # A window of 40 suits GloVe and not CBOW, so values pass only between methods of one family.
    if earlier_method and earlier_method.options is method.options:
        for name in options_of(method.options):
            if name not in _NOT_INHERITED:
                inherited[name] = model.settings.get(name)
        # Unlike a threshold, no subsampling at all is a choice that holds for a corpus of any size.
        is_same_task = method is earlier_method or is_grouped(model.settings)
        if is_same_task and model.settings.get("subsample") == 0:
            inherited["subsample"] = 0
    inherited["dim"] = model.dim
    inherited["vectors"] = model.settings.get("vectors")
    inherited["keep_contexts"] = model.contexts is not None
    return {"method": method.name, **checked(inherited, method_options())}


def _check_training(model: Model, given: Given) -> None:
    if given.get("dim", model.dim) != model.dim:
        raise SettingsError(f"--init has {model.dim} dimensions, and --dim is {given['dim']}.")
    if "vectors" in given and given["vectors"] != model.settings.get("vectors"):
        _refuse(f"--vectors {given['vectors']}", "has another kind of vectors")
    if given.get("keep_contexts") and model.contexts is None:
        _refuse("--keep-contexts", "has no output vectors to keep")
    if given.get("subwords") and model.subwords is None:
        _refuse("--subwords", "was trained without them")
    if given.get("phrases") and given.get("freeze"):
        raise SettingsError(
            "--phrases cannot be combined with --freeze, as new phrases would change the vectors "
            "of texts. Leave it out: the phrases of --init are joined without it."
        )


def _check_spelling(model: Model, given: Given, stage: Stage | None) -> None:
    """Refuse to cut or spell the corpus's words otherwise than the model's were."""
    tokenizer, settings = model.tokenizer, model.settings
    if tokenizer.pretokenized:
        if settings.get("pretokenized") and given.get("pretokenized") is False:
            _refuse("--pretokenized off", "was trained with --pretokenized", stage)
    elif given.get("pretokenized"):
        _refuse("--pretokenized", "cuts texts into words by firth's rules", stage)
    elif given.get("keep_case", tokenizer.keep_case) != tokenizer.keep_case:
        if tokenizer.keep_case:
            _refuse("--keep-case off", "was trained with --keep-case", stage)
        _refuse("--keep-case", "has its words in lower case", stage)
    elif given.get("social", tokenizer.social) != tokenizer.social:
        if tokenizer.social:
            _refuse("--social off", "was trained with --social", stage)
        _refuse("--social", "was trained without it", stage)
    if stage and any(tokenizer.phrases) and not given.get("phrases"):
        warn(
            f"{stage.name} is encoded already, so the phrases of --init are not joined in it. "
            "To train those too, give the texts themselves."
        )


def _check_kind_of_token(model: Model, given: Given, stage: Stage | None) -> None:
    """Refuse to mix word forms with lemmas, or the words of texts with items."""
    tokenizer, settings = model.tokenizer, model.settings
    has_lemmas = settings.get("token") == "lemma"
    if given.get("token") == "lemma" and not has_lemmas:
        _refuse("--token lemma", "was not trained on lemmas", stage)
    if stage and given.get("token") == "word" and has_lemmas:
        _refuse("--token word", "was trained on lemmas", stage)

    if is_grouped(settings):
        if not is_grouped(given) and (stage or given.get("baskets") is False):
            _refuse("--baskets off", "was trained on baskets or sequences of items", stage)
    elif is_grouped(given) and not tokenizer.pretokenized:
        option = "--group-by" if given.get("group_by") else "--baskets"
        _refuse(option, "was trained on the words of texts, and not on whole items", stage)


def _warn_of_lost_conditions(model: Model, given: Given, stage: Stage | None) -> None:
    """A condition is not inherited: one on dates, say, would leave out all the new documents."""
    is_selected = "where" in given or (stage and stage.made_with.get("where"))
    if model.settings.get("where") and not is_selected:
        conditions = " ".join(f'--where "{condition}"' for condition in model.settings["where"])
        warn(
            f"the model of --init was trained with {conditions}, but all of the new corpus is "
            "used. To select from that too, give --where again."
        )


def _refuse(option: str, fact: str, stage: Stage | None = None) -> NoReturn:
    if stage:
        raise SettingsError(
            f"{stage.name} was made with {option}, but the model of --init {fact}. Make it again "
            "as the model's corpus was made, or give the texts themselves."
        )
    raise SettingsError(f"{option} contradicts the model of --init, which {fact}. Leave it out.")


def _token_option(model: Model, given: Given, probe: Probe) -> Given:
    """A model of lemmas reads lemmas. With `--token word`, plain text may hold them already."""
    if model.settings.get("token") != "lemma" or given.get("token") == "lemma":
        return {}
    has_lemmas = probe.has_lemmas()
    if "token" in given:
        if has_lemmas:
            _refuse("--token word", "was trained on lemmas")
        return {}
    if has_lemmas is False:
        raise SettingsError(
            "the model of --init was trained on lemmas, and the new corpus is not annotated with "
            "any. Give one that is; or if its words are lemmas already, pass --token word."
        )
    return {"token": "lemma"}


def _column_options(model: Model, given: Given, probe: Probe) -> Given:
    """Each of the model's columns is read where the corpus has it. Items stay whole in any case."""
    settings = model.settings
    inherited: dict[str, Any] = {}
    if "column" in settings and "column" not in given and probe.has_column(settings["column"]):
        inherited["column"] = settings["column"]
    if not is_grouped(settings) or given.get("baskets"):
        return inherited
    if "group_by" not in given:
        if "group_by" not in settings or not probe.has_column(settings["group_by"]):
            return inherited | {"baskets": True}
        inherited["group_by"] = settings["group_by"]
    if "order_by" in settings and "order_by" not in given:
        if not probe.has_column(settings["order_by"]):
            raise SettingsError(
                "the model of --init was trained on sequences, and the new table lacks the column "
                f'"{settings["order_by"]}" that gave their order. Name another with --order-by.'
            )
        inherited["order_by"] = settings["order_by"]
    return inherited


def _reading_to_record(model: Model, given: Given, options: Given) -> dict[str, Any]:
    names = ["token", *_COLUMN_OPTIONS]
    if given.get("baskets"):  # Lists are sequences for a model of sequences, unless this is given.
        names.remove("order_by")
    reading = {name: model.settings[name] for name in names if name in model.settings}
    reading |= {name: options[name] for name in (*_COLUMN_OPTIONS, "baskets") if name in options}
    reading["keep_case"] = model.tokenizer.keep_case
    reading["social"] = model.tokenizer.social
    reading["pretokenized"] = bool(model.settings.get("pretokenized"))
    reading["phrases"] = bool(model.tokenizer.phrases or given.get("phrases"))
    return reading


def _tokenizer_for(model: Model, given: Given) -> Tokenizer:
    """The model's; but for one that was trained on lists, the user may have texts cut anew."""
    if model.tokenizer.pretokenized and given.get("pretokenized") is False:
        keep_case = given.get("keep_case", model.tokenizer.keep_case)
        return dataclasses.replace(
            model.tokenizer,
            pretokenized=False,
            keep_case=keep_case,
            social=bool(given.get("social")),
        )
    return model.tokenizer
