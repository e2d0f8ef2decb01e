"""GloVe on a GPU. Strata stay on it while there is room, and the rest stream to it each epoch."""

import numpy as np
import torch

from firth.budget import Budget
from firth.cooccurrence.cells import Cells
from firth.folders import Arrays
from firth.kernels.cpu.blocks import CELLS, block_arrays
from firth.kernels.cpu.team import Team
from firth.kernels.gpu.common import row_constants
from firth.kernels.gpu.glove import sweep
from firth.settings import Training
from firth.training.glove import GridTrainer, constants_for
from firth.training.gpu.device import DeviceTable, check_fit, find_gpu, free_memory, pending, upload
from firth.training.start import Start
from firth.training.trainer import Pending

_SHARE_FOR_STRATA = 0.7


class GpuGloveTrainer(GridTrainer):
    def __init__(
        self,
        cells: Cells,
        tokens: int,
        settings: Training,
        start: Start | None,
        team: Team,
        budget: Budget,
    ) -> None:
        super().__init__(cells.layout, settings, start)
        self._device = find_gpu()
        check_fit(self._device, settings.dim, self.table.memory.nbytes)
        self._table = DeviceTable.of(self.table, self._device)
        self.grid = self.count(cells, tokens, team, budget)
        self._room = _SHARE_FOR_STRATA * free_memory(self._device)
        self._resident: dict[int, list[torch.Tensor]] = {}

    def step(self, epoch: int, step: int) -> Pending:
        settings, turn = self.settings, self.turn(epoch, step)
        words, contexts = self._table.memory.chunk(2)
        shape = constants_for(settings)
        losses = words.new_empty(2, len(turn.strata), len(words))
        for at, (stratum, rate) in enumerate(
            zip(turn.strata.tolist(), turn.rates.tolist(), strict=True)
        ):
            cells, place = self._stratum(stratum), (stratum, self.layout.group_size)
            for side, tables in enumerate([(words, contexts), (contexts, words)]):
                constant = settings.dim + 1 - side
                arguments = *tables, *cells, losses[side, at], *place, constant, rate, *shape
                sweep[(len(words),)](*arguments, **row_constants(settings.dim + 2))
        groups = np.arange(self.layout.groups)
        count = self.grid.sizes[groups, groups ^ turn.strata[:, None], CELLS].sum()
        loss = losses[0].sum(dtype=torch.float64)
        return pending(torch.stack([loss, torch.full_like(loss, int(count))]))

    def _stratum(self, stratum: int) -> list[torch.Tensor]:
        """Where each row's cells end; their logarithms; and their contexts within the group."""
        if stratum in self._resident:
            return self._resident[stratum]
        blocks = [
            block_arrays(
                self.grid.block(group, group ^ stratum),
                self.grid.sizes[group, group ^ stratum],
                self.layout.group_size,
            )
            for group in range(self.layout.groups)
        ]
        sizes, logs, contexts = map(np.concatenate, zip(*blocks, strict=True))
        arrays = np.append(0, np.cumsum(sizes)), logs, contexts
        tensors = [upload(array, self._device) for array in arrays]
        self._room -= sum(array.nbytes for array in arrays)
        if self._room > 0:
            self._resident[stratum] = tensors
        return tensors

    def state(self) -> Arrays:
        self._table.download()
        return super().state()

    def restore(self, saved: Arrays) -> None:
        super().restore(saved)
        self._table.refresh()
