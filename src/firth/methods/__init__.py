"""The methods that learn word vectors, with a folder for each.

`registry` lists them. Each is described by a `Method` (in `method`), whose options and defaults are
written with `declarations`. `choice` turns a user's options into one method's settings. The method
then gets a `Job` (in `job`), and returns a `Trainer` (in `trainer`) for the training loop to drive.
"""
