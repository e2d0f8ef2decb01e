"""GloVe, trained by stratified stochastic gradient descent with AdaGrad.

GloVe visits each nonzero *cell* X_ij of the co-occurrence matrix, and moves the vectors of word i
and context j so that their product comes closer to ln X_ij. Two cells can be trained at the same
time if they share neither word nor context. firth arranges that as follows:

- The words are dealt into 2^k *groups*, by the low bits of their ids. That cuts the matrix into a
  square grid of *blocks*, each with the cells of one group of words and one group of contexts.
- A *stratum* is a set of blocks with exactly one from each row and each column of the grid. Stratum
  s pairs word group g with context group g XOR s. Its blocks share no vector, so threads train them
  side by side without locks, and the result does not depend on the threads.
- An epoch takes all 2^k strata, one after another.
- Within a block, a *packet* is one word's cells with up to 16 contexts. Its errors are computed
  together, by vector instructions, and the word takes one step for all of them.

Start with `spec`, which has the loss and the options, and `reference`, which is one step in plain
NumPy. `blocks` and `grid` store the cells, `weights` holds the vectors and orders the strata, and
`cpu` and `cuda` train them.
"""
