"""Skip-gram and CBOW with negative sampling, trained by mini-batch AdaGrad.

The original tool updates its weights after every pair of words, on threads that race with each
other, so no two runs agree. firth trains in mini-batches of a few thousand tokens, which it calls
*rounds*. Every gradient of a round is taken from the same weights, so the result does not depend on
which thread computes it. One round goes as follows:

1. Take some runs of consecutive tokens from all over the corpus, and draw one window size for the
   round (`schedule`).
2. Subsample the frequent words. Cut the remaining tokens into *strips* of 64, and draw one set of
   negatives for each strip, which all its tokens share (`rounds`).
3. Give each strip to a thread. It scores the strip's true pairs and its negatives, and computes a
   gradient for every vector that it read (`skipgram` or `cbow`, and `strips` for the negatives).
4. Sum the gradients of each vector in a fixed order, and take one AdaGrad step (`cpu`).

Start with `spec`, which has the loss and the options, and `reference`, which is steps 3 and 4 in
plain NumPy. `cuda` trains the same rounds on a GPU. `weights` sets up the vectors
and turns them into the result, with the help of `components` and `ngrams`.
"""
