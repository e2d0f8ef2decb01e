"""Every form of one graph gives that graph, and what is no graph gets a clear error."""

import gzip
from pathlib import Path

import networkx
import numpy as np
import openpyxl
import pandas
import polars
import pytest
import scipy.sparse

from firth.corpus.graphs.sources import read_graph
from firth.errors import FirthError, FirthWarning
from firth.text.options import ReadingOptions

PLAIN = {("1", "2"): 1, ("2", "3"): 1, ("3", "4"): 1}
WEIGHTED = {("1", "2"): 1, ("2", "3"): 0.5, ("3", "4"): 0.25}
MATRIX = "%%MatrixMarket matrix coordinate"
ROWS = [(1, 2, 2), (2, 3, 1), (3, 4, 0.5)]


def graph_of(source, directed=True, **reading):
    return read_graph(source, ReadingOptions(**reading), directed, quiet=True)[1]


def edges_of(source, directed=True, **reading):
    """Each edge's weight, as a share of the highest."""
    nodes, matrix, _ = graph_of(source, directed, **reading)
    cells = matrix.todok().items()
    return {(nodes[row], nodes[column]): weight / matrix.max() for (row, column), weight in cells}


def saved(text, name="edges.csv"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n2,3\n3,4",
        "\ufeffSource,Target\r\n1,2\r\n\r\n2, 3\r\n,\r\n3,4\r\n",
        "# Directed graph: a.txt\n# Nodes: 4 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t4\n",
        "% asym unweighted\n% 3 4 4\n1 2 \n2  3\n# A note.\n3\t4\n",
        "Who follows whom\n\nperson;friend\n1;2\n2;3\n3;4\n",
        ",a,b\n0,1,2\n1,2,3\n2,3,4\n",
        '"from" "to"\n"1" 1 2\n"2" 2 3\n"3" 3 4\n',
        "id,target,source\n7,2,1\n8,3,2\n9,4,3\n",
        "source,target\n1,2\nsource,target\n2,3\n3,4\n",
        "1 2 1217567877\n2 3 1217573801\n3 4 1217606247\n",
        "1,2,2024-01-05\n2,3,2024-01-06\n3,4,2024-02-01\n",
        "head,relation,tail\n1,likes,2\n2,likes,3\n3,knows,4\n",
        "1,2,friend\n2,3,foe\n3,4,friend\n",
        "user,friend,timestamp\n1,2,5\n2,3,6\n3,4,7\n",
        "# src dst time\n1 2 5\n2 3 6\n3 4 7\n",
        ",1,2\n,2,3\n,3,4\n",
        ",a,,b\n,1,,2\n,2,,3\n,3,,4\n",
        "1 2 {}\n2 3 {}\n3 4 {}\n",
    ],
)
def test_files_without_weights(text):
    assert edges_of(saved(text)) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\n1,2,2\n2,3,1\n3,4,.5\n",
        "Source,Target,Type,Id,Weight\n1,2,Directed,0,2\n2,3,Directed,1,1\n3,4,Directed,2,5e-1\n",
        "1;2;2,0\n2;3;1,0\n3;4;0,5\n",
        "1 2\t2 1217567877\n2 3\t1 1217567878\n3 4\t0.5 1217567879\n",
        "1 2 {'weight': 2, 'kind': 'a'}\n2 3 {}\n3 4 {'weight': np.float64(0.5)}\n",
        "1,2,1.5\n2,3,1\n3,4,0.5\n1,2,0.5\n4,1,0\n",  # Repeats add up, and 0 is no edge.
    ],
)
def test_files_with_weights(text):
    assert edges_of(saved(text)) == WEIGHTED


def test_other_containers():
    headings = ["source", "target", "weight"]
    frame = pandas.DataFrame(ROWS, columns=headings)
    frame.to_parquet("edges.parquet")
    Path("edges.txt.gz").write_bytes(gzip.compress(frame.to_csv(sep=" ", index=False).encode()))
    book = openpyxl.Workbook()
    for row in [["Friends"], [], headings, *ROWS]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save("edges.xlsx")
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from(ROWS)
    matrix = scipy.sparse.diags([0, 2, 1, 0.5], 1)
    in_memory = [ROWS, iter(ROWS), np.array([*ROWS, (1, 3, 0)]), frame, polars.from_pandas(frame)]
    files = ["edges.parquet", "edges.txt.gz", "edges.xlsx"]
    for source in [*in_memory, *files, graph, graph.edges(data=True), matrix]:
        assert edges_of(source) == WEIGHTED
    for source in [pandas.DataFrame(ROWS), graph.edges, networkx.MultiDiGraph(graph).edges]:
        assert edges_of(source) == WEIGHTED


def test_the_middle_of_a_triple_is_no_node():
    assert edges_of(saved("a likes b\nb knows c\n")) == {("a", "b"): 1, ("b", "c"): 1}


def test_matrix_market_without_its_first_line_is_refused():
    with pytest.raises(FirthError, match="not a list of edges"):
        graph_of(saved("3 3 2\n1 2 1\n2 3 1\n", "edges.mtx"))


def test_matrix_market_keeps_its_numbers_and_its_lone_nodes():
    name = saved(f"{MATRIX} real general\n%Note\n5 5 3\n1 2 2\n2 3 1\n3 4 .5\n", "edges.mtx")
    assert edges_of(name) == WEIGHTED
    assert graph_of(name).nodes == ["1", "2", "3", "4", "5"]
    name = saved(f"{MATRIX} pattern symmetric\n2 2 2\n1 1\n2 1\n", "edges.mtx")
    assert edges_of(name, directed=None) == {("1", "1"): 1, ("1", "2"): 1, ("2", "1"): 1}


@pytest.mark.parametrize(
    ("top", "source", "target"),
    [
        ("% bip unweighted", "left", "right"),
        (f"{MATRIX} pattern general\n1 2 2", "left", "right"),
        ("userId movieId", "userId", "movieId"),
    ],
)
def test_two_kinds_of_node_with_the_same_numbers_stay_apart(top, source, target):
    expected = {(f"{source}:1", f"{target}:1"): 1, (f"{source}:1", f"{target}:2"): 1}
    assert edges_of(saved(f"{top}\n1 1\n1 2\n")) == expected


@pytest.mark.parametrize(
    "text", ["% asym\n1 2\n", "# Directed graph\n1 2\n", "Source,Target,Type\n1,2,Directed\n"]
)
def test_a_direction_that_is_not_followed_is_noted(text, capsys):
    read_graph(saved(text), ReadingOptions(), None, quiet=False)
    assert "--directed would" in capsys.readouterr().err


def test_names_are_kept_as_they_are_written():
    text = '007,7\n7,"New York, NY"\n#python,Å b\n1e3,007\nalone,\n'
    names = ["007", "7", "New York, NY", "#python", "Å b", "1e3", "alone"]
    assert graph_of(saved(text)).nodes == sorted(names)


def test_an_undirected_edge_goes_both_ways_and_a_loop_counts_once():
    expected = {("0", "0"): 1, ("0", "1"): 1, ("1", "0"): 1}
    pairs = [(0, 0), (0, 1)]
    matrices = [scipy.sparse.csr_matrix([[1, 1], [below, 0]]) for below in (0, 1)]
    for source in [pairs, networkx.Graph(pairs), *matrices]:
        assert edges_of(source, directed=None) == expected
    assert edges_of(networkx.Graph(pairs), directed=True) == expected
    assert edges_of(networkx.DiGraph(pairs), directed=None) == {("0", "0"): 1, ("0", "1"): 1}


def test_columns_can_be_named():
    name = saved("day,b,a,rating\nx,2,1,2\nx,3,2,1\ny,4,3,0.5\n")
    assert edges_of(name, column="a,b") == PLAIN
    assert edges_of(name, column="3,2,rating") == WEIGHTED
    assert edges_of(saved("1 2 -5\n2 3 1\n3 4 1\n"), column="1,2") == PLAIN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,rating\n1,2,5\n2,3,4\n", '"rating" in edges.csv are not used'),
        ("boss,worker\nann,bo\nbo,cy\n", "boss,worker is read as an edge"),
        ("a,NA\nb,NA\n", "NA is read as the name of a node"),
        ("1,2.0\n2,3.0\n", "'2.0' and '2' are two nodes"),
        ("\u00e5,b\nb,a\u030a\n", "are two nodes"),
    ],
)
def test_what_may_be_misread_gets_a_warning(text, message):
    with pytest.warns(FirthWarning, match=message):
        graph_of(saved(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# A note.\n1,2,1\n2,3,-1\n", "line 3: the weight is '-1'"),
        ("source,target,weight\na,b,nan\n", "line 2: the weight is 'nan'"),
        ("source,target,weight\na,b,1\nb,c\n", "line 3: the weight is ''"),
        ("a;b;1,200\nb;c;5\n", "thousands or decimals"),
        ("a,b,1\nb,c,nan\nc,a,inf\n", "line 2: the weight is 'nan'"),
        ("1 2 0\n2 3 45405138\n", "times, years or weights"),
        ("".join(f"1 2 {7 * second}\n" for second in range(30)), "times, years or weights"),
        ("1,2,1999\n2,3,2005\n", "years or weights"),
        ("1 2 3 4 5 6\n2 3\n3 4 5\n4 5\n", "read_adjlist"),
        ("source,target\na,b\nb,c\nNew York, NY,c\n", "line 4 has 3 cells"),
        ("from\tto\n5\t6\t1\n7\t8\t1\n", "line 2 has 3 cells"),
        (",a,b\na,0,1\nb,1,0\n", "a row and a column for each node"),
        ("id,person,friend\n1,a,b\n2,b,c\n", "cannot tell which columns"),
        ("since,a,b\n2020-01-05,x,y\n2020-01-06,y,z\n", "cannot tell which columns"),
        ("a\nb\nc\n", "one column"),
        ("*Vertices 3\n", "networkx or SciPy"),
        (f"{MATRIX} real general\n3 3 3\n1 2 1\n2 3 1\n", "damaged"),
        (f"{MATRIX} pattern general\n2 1\n3 1\n", "damaged"),
        (f"{MATRIX} real general\n3 3 2\n1 2 1\n2 3 -1\n", "entry 2: the weight is '-1'"),
        (f"{MATRIX} pattern symmetric\n2 2 1\n2 1\n", "Leave out --directed"),
        ("% sym unweighted\n1 2\n", "Leave out --directed"),
        ("source,target\n", "no edges"),
        ("", "no edges"),
        ("1,1\n2,2\n", "only loops"),
    ],
)
def test_bad_files_are_refused(text, message):
    with pytest.raises(FirthError, match=message):
        graph_of(saved(text))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (scipy.sparse.csr_array([[0, -1], [1, 0]]), r"cell \(0, 1\): the weight is '-1.0'"),
        (scipy.sparse.csr_array((2, 3)), "square"),
        (np.ones((4, 4)), "a square array"),
        (networkx.Graph([(1, "1")]), "both written '1'"),
        (networkx.Graph([(1, 2, {"weight": -2})]), "from 1 to 2: the weight"),
        (["a text"], "is not an edge"),
        ({"a": ["b"]}, "a dict is not a graph"),
    ],
)
def test_bad_objects_are_refused(source, message):
    with pytest.raises(FirthError, match=message):
        graph_of(source)
