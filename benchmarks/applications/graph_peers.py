"""Train node2vec with PecanPy or fastnode2vec. `graphs.py` runs this in the peers' own Python."""

import argparse

import numpy as np


def with_pecanpy(args):
    """Of PecanPy's modes, take the one that its manual advises for such a graph."""
    from pecanpy import pecanpy

    mode = pecanpy.FirstOrderUnweighted if args.p == args.q == 1 else pecanpy.SparseOTF
    graph = mode(p=args.p, q=args.q, workers=args.threads)
    graph.read_edg(args.edges, weighted=False, directed=False)
    vectors = graph.embed(args.dim, args.walks, args.walk_length, args.window, epochs=1)
    return graph.nodes, vectors


def with_fastnode2vec(args):
    """Each of its epochs is one new walk from every node."""
    from fastnode2vec import Graph, Node2Vec

    with open(args.edges) as lines:
        graph = Graph(list(map(str.split, lines)), directed=False, weighted=False, verbose=False)
    model = Node2Vec(graph, args.dim, args.walk_length, args.window, args.p, args.q, args.threads)
    model.train(epochs=args.walks, verbose=False)
    return model.wv.index_to_key, model.wv.vectors


PEERS = {"PecanPy": with_pecanpy, "fastnode2vec": with_fastnode2vec}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("edges", help="a list of edges, with tabs")
    parser.add_argument("--output", required=True, help="the .npz file to write")
    for name in ("--dim", "--window", "--walks", "--walk-length", "--threads"):
        parser.add_argument(name, type=int, required=True)
    for name in ("--p", "--q"):
        parser.add_argument(name, type=float, required=True)
    args = parser.parse_args()
    nodes, vectors = PEERS[args.peer](args)
    np.savez(args.output, nodes=list(map(str, nodes)), vectors=vectors)


if __name__ == "__main__":
    main()
