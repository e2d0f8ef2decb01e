"""Skip-gram and CBOW on a GPU, in Triton.

A round is a mini-batch, as on the CPU. Its tokens are cut into *groups* of 16. A group's *targets*
are the output vectors that it is scored against, its negatives and its true words, in *tiles* of
16. So all the arithmetic is products of small matrices, which run on the tensor cores.

1. `rounds.subsample` drops some tokens of frequent words, and packs the others together.
2. `gradients.score_round` finds the errors of one group with one tile of targets.
3. `gradients.gradient_round` turns a group's errors into gradients, for one block of columns. It
   adds them to a table of sums, which has a row for each row of the weights.
4. `updates.apply_round` takes an AdaGrad step for each row that got a gradient, and clears its sum.

The sums are in fixed point. Atomic additions of integers give the same total in any order, which
those of floats do not, so a run repeats exactly. `trainer` launches these kernels.
"""
