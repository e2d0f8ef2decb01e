"""What a method declares about itself. Nothing outside its folder knows more."""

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
    name: str
    options: type[OptionsT]
    defaults: Mapping[str, Any]  # For its options that are declared `BY_METHOD`.
    constants: Callable[[OptionsT, Longs], ConstantsT]  # A dataclass of all else that shapes it.
    # For each device. They import their kernels when called, so that a query never does.
    trainers: Mapping[str, "Callable[[Job[OptionsT, ConstantsT]], Trainer]"]
    description: str = ""  # For a paper, with the citations.
    digest: str = ""  # Of the model that `firth doctor` trains.
    for_baskets: Mapping[str, Any] = field(default_factory=dict)  # Other defaults, for items.
    learns_from_counts: bool = False
    rows_for_a_word: Callable[[OptionsT], int] = field(default=lambda _: 1)  # In the result.
    adaptation: Adaptation | None = None  # Without one, it takes no --init.
    distribution: Literal["grid", "replicas"] | None = None  # How a cluster can share its work.
    recipes: tuple[Recipe, ...] = ()
