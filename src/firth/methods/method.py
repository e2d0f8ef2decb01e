"""The record that describes a method. Code outside its folder knows nothing else about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from firth._runtime.arrays import Longs
from firth.methods.declarations import Adaptation, MethodOptions, Recipe

if TYPE_CHECKING:
    from firth.methods.job import Job
    from firth.methods.trainer import Trainer

OptionsT = TypeVar("OptionsT", bound=MethodOptions)
ConstantsT = TypeVar("ConstantsT")


@dataclass(frozen=True, eq=False)
class Method(Generic[OptionsT, ConstantsT]):
    """A way to learn word vectors.

    Attributes:
        name: What users pass to --method.
        options: The dataclass of its options.
        defaults: The default of each option that is declared `BY_METHOD`.
        constants: A function from the options and the words' counts to a dataclass of everything
            else that shapes the model.
        trainers: For each device, a function that builds a trainer. It imports the kernels when it
            is called, so that merely querying a model never loads them.
        description: How a paper's methods section would name it, with citations.
        digest: The hash of the small model that `firth doctor` trains with it.
        for_baskets: The defaults that differ when the corpus is baskets of items.
        learns_from_counts: Whether co-occurrence counts can stand in for the corpus.
        pools_forms: Whether a word's forms are pooled by default, even if the user names it.
        rows_for_a_word: A function from the options to the rows that each word needs in the result.
            Memory is estimated from it.
        adaptation: How it goes on from earlier vectors. Without one, it refuses --init.
        distribution: How a cluster can share its work, if one can.
        recipes: The classic ways to train it in PyTorch.
    """

    name: str
    options: type[OptionsT]
    defaults: Mapping[str, Any]
    constants: Callable[[OptionsT, Longs], ConstantsT]
    trainers: Mapping[str, "Callable[[Job[OptionsT, ConstantsT]], Trainer]"]
    description: str = ""
    digest: str = ""
    for_baskets: Mapping[str, Any] = field(default_factory=dict)
    learns_from_counts: bool = False
    pools_forms: bool = False
    rows_for_a_word: Callable[[OptionsT], int] = field(default=lambda options: 1)
    adaptation: Adaptation | None = None
    distribution: Literal["grid", "replicas"] | None = None
    recipes: tuple[Recipe, ...] = ()
