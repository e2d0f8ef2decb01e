"""GloVe, skip-gram and CBOW as PyTorch modules, for your own training loop.

`modules.py` has the models, and `data.py` makes their batches from an encoded corpus. `optim.py`
has a sparse AdaGrad, and `convert.py` turns a trained module into a `firth.Model`, or a model into
an `nn.Embedding`. `recipes.py` puts these together for `firth train --recipe`.
"""

from firth._runtime.extras import require_extra

require_extra("torch", "firth.torch")

from firth.torch.convert import Lookup, embedding_for, to_embedding, to_model  # noqa: E402
from firth.torch.data import Cells, Negatives, Pairs, Windows  # noqa: E402
from firth.torch.modules import CBOW, GloVe, SkipGram  # noqa: E402
from firth.torch.optim import RowAdagrad  # noqa: E402

__all__ = [
    "CBOW",
    "Cells",
    "GloVe",
    "Lookup",
    "Negatives",
    "Pairs",
    "RowAdagrad",
    "SkipGram",
    "Windows",
    "embedding_for",
    "to_embedding",
    "to_model",
]
