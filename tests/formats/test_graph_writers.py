"""Graphs as their usual writers save them, and the options that say what a file means."""

import io
import pickle
from contextlib import suppress

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, formats, graph


def network(kind=nx.DiGraph, names=str, weight="weight"):
    dice, result = np.random.default_rng(0), kind()
    for tail, head in nx.gnm_random_graph(12, 30, seed=1).edges:
        result.add_edge(names(tail), names(head), **{weight: int(dice.integers(1, 99)) / 4})
    return result


def words(number):
    return f"stop{'abcdefghijkl'[number]}x"


def assert_same(found, expected, weight="weight"):
    assert set(found.names) == set(expected)
    for source in expected:
        lengths = nx.single_source_dijkstra_path_length(expected, source, weight=weight)
        distances = zip(found.names, graph.distances(found, source).tolist(), strict=True)
        assert {node: it for node, it in distances if 0 <= it < np.inf} == lengths


def edges(path, **options):
    ends, weights, names, _ = formats.read_edges(path, **options)
    rows = ends.tolist() if names is None else [[names[a], names[b]] for a, b in ends]
    columns = [] if weights is None else [weights.tolist()]
    return [(*row, *rest) for row, *rest in zip(rows, *columns, strict=True)]


@pytest.mark.parametrize("names", [int, words])
@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ";"])
@pytest.mark.parametrize("data", [True, False, ["weight"]])
def test_edge_lists_from_networkx(tmp_path, names, delimiter, data):
    expected = network(names=names)
    nx.set_edge_attributes(expected, "a, b", "label")
    nx.write_edgelist(expected, tmp_path / "g", delimiter=delimiter, data=data)
    assert_same(formats.read_graph(tmp_path / "g"), expected, "weight" if data else None)


@pytest.mark.parametrize("names", [int, words])
@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_adjacency_lists_from_networkx(tmp_path, names, delimiter):
    expected = network(nx.Graph, names)
    expected.add_node(names(11) * 2)
    nx.write_adjlist(expected, tmp_path / "g.adjlist", delimiter=delimiter)
    assert_same(formats.read_graph(tmp_path / "g.adjlist", directed=False), expected, None)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(("names", "weight"), [(int, "weight"), (words, "length")])
def test_graphml_from_networkx(tmp_path, kind, names, weight):
    expected = network(kind, names, weight)
    expected.add_node(names(11) * 2)
    nx.set_edge_attributes(expected, 7, "lanes")
    nx.write_graphml(expected, tmp_path / "g")
    found = formats.read_graph(tmp_path / "g")
    assert_same(found, expected, weight)
    assert_same(formats.read_graph(tmp_path / "g", weight_column="lanes"), expected, "lanes")
    assert (found.directed, found.weight_column) == (expected.is_directed(), weight)


def test_graphml_with_a_default_and_edges_of_both_kinds(saved):
    path = saved(
        '<graphml><key id="d" attr.name="km"><default>7</default></key>'
        '<graph edgedefault="directed"><edge source="b" target="c" directed="false"/>'
        '<edge source="a" target="b"><data key="d"> 2 </data></edge></graph></graphml>'
    )
    assert edges(path) == [("b", "c", 7), ("a", "b", 2), ("c", "b", 7)]


@pytest.mark.parametrize(("names", "expected"), [("ab", ("b", "a")), ("aa", ("n1", "n0"))])
def test_graphml_from_igraph_has_its_names_if_they_are_distinct(saved, names, expected):
    node = '<node id="n{}"><data key="v_name">{}</data></node>'
    nodes = "".join(node.format(*it) for it in enumerate(names))
    path = saved(f'<graphml><graph>{nodes}<edge source="n1" target="n0"/></graph></graphml>')
    assert edges(path) == [expected]


def test_graphml_with_numbers_as_strings_and_with_gaps(tmp_path):
    roads = nx.MultiDiGraph([(1, 2, {"length": "2.5", "osmid": "9"}), (2, 3, {"length": "1"})])
    nx.write_graphml(roads, path := tmp_path / "g")
    assert edges(path) == [(1, 2, 2.5), (2, 3, 1)]
    with pytest.raises(InputError, match="from '2' to '3' has no number for osmid"):
        edges(path, weight_column="osmid")
    with pytest.raises(InputError, match="no edge has the attribute 'time'; they have length"):
        edges(path, weight_column="time")


@pytest.mark.parametrize("names", [int, words])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize(
    "options", [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"quoting": 1}]
)
def test_tables_from_pandas(tmp_path, names, index, options):
    expected, path = network(names=names), tmp_path / "g.csv"
    nx.to_pandas_edgelist(expected).iloc[:, ::-1].to_csv(path, index=index, **options)
    assert_same(formats.read_graph(path), expected)
    nx.to_pandas_adjacency(expected).to_csv(path, **options)
    assert_same(formats.read_graph(path, format="matrix"), expected)
    with pytest.raises(InputError, match="--format matrix"):
        formats.read_graph(path)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_dense_matrices_from_numpy_and_scipy(tmp_path, kind):
    expected = network(kind, int)
    matrix = nx.to_numpy_array(expected, range(12))
    np.savetxt(tmp_path / "g", matrix)
    found = formats.read_graph(tmp_path / "g", format="matrix", directed=expected.is_directed())
    assert_same(found, expected)
    assert found.edge_count == len(expected.edges)
    scipy.io.mmwrite(tmp_path / "g.mtx", matrix)
    found = formats.read_graph(tmp_path / "g.mtx")
    assert_same(found, nx.relabel_nodes(expected, lambda node: node + 1))
    assert found.directed == expected.is_directed()


def test_a_large_table_with_quotes_and_spare_columns(tmp_path):
    ends = np.random.default_rng(0).integers(0, 3000, (20_000, 2))
    frame = pd.DataFrame(ends, columns=["u", "v"]).map("Stop {}, west".format)
    frame = frame.assign(key=0, name='5" nail', length=ends[:, 0] / 7, note="")
    frame.to_csv(tmp_path / "g")
    assert edges(tmp_path / "g") == list(frame[["u", "v", "length"]].itertuples(index=False))


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n', {}, [("a", "b"), ("b", "c")]),
        ('"x" "y" "km"\n"1" 5 6 2\n"2" 6 7 3\n', {}, [(5, 6, 2), (6, 7, 3)]),
        ('"","from","to"\n"1",1e+05,2\n', {}, [(100_000, 2)]),
        ("source,target,length,weight\na,b,1,9\n", {}, [("a", "b", 9)]),
        ("Source,Target,Type,Id,Label,Weight\na,b,Directed,0,,2\n", {}, [("a", "b", 2)]),
        (
            "source,target,type\na,b,Directed\nb,c,Undirected\n",
            {},
            [*map(tuple, ["ab", "bc", "cb"])],
        ),
        ("source,target,type\na,b,friend\n", {}, [("a", "b")]),
        ("source,target,go\na,b,Undirected\nb,c,Directed\n", {}, [*map(tuple, ["ab", "bc", "ba"])]),
        ("V1 V2\n1 5 6\n2 6 7\n", {}, [(5, 6), (6, 7)]),
        ("1 2 {'old': {'weight': 9}, 'weight': 2}\n", {}, [(1, 2, 2)]),
        ("from,to,day,note\na,b,2024-05-01,\n", {}, [("a", "b")]),
        ("2\n0 4\n0 0\n", {"format": "matrix"}, [(0, 1, 4)]),
        ("u,v,key\n1,2,0\n", {}, [(1, 2)]),
        ("LINK,A,B,weight\n0,7,8,5\n", {}, [(7, 8, 5)]),
        ("to_city,from_city\nBath,York\n", {}, [("York", "Bath")]),
        ("gene1,gene2\nTP53,MDM2\n", {}, [("TP53", "MDM2")]),
        ("15 25\n3 4\n3 5\n", {}, [(15, 25), (3, 4), (3, 5)]),
        ("host1 host2\nhost2 host3\n", {}, [("host1", "host2"), ("host2", "host3")]),
        ("from,to,Distance (km)\n1,2,3\n", {}, [(1, 2, 3)]),
        ("milk sugar\nsugar #jam\n", {}, [("milk", "sugar"), ("sugar", "#jam")]),
        ("1 2 -3\n", {}, [(1, 2, -3)]),
        ("a\t\tb\nb\t\tc\n", {}, [("a", "b"), ("b", "c")]),
        ("s1,s2,line,time\n1,2,1,4\n", {"weight_column": "TIME"}, [(1, 2, 4)]),
        ("who,whom\nann,bo\n", {"source_column": "whom", "target_column": "who"}, [("bo", "ann")]),
        ("who,whom\nann,bo\n", {"source_column": "whom"}, [("bo", "ann")]),
        (
            "X,1,A,B\n",
            {"source_column": 3, "target_column": "4", "weight_column": 2},
            [("A", "B", 1)],
        ),
        ("9 1 2\n", {"weight_column": 1}, [(1, 2, 9)]),
        ("a b {'time': 2, 'weight': 5}\n", {"weight_column": "time"}, [("a", "b", 2)]),
        ("0 1 0\n1 0 1\n0 1 0\n", {"format": "edges"}, [(0, 1, 0), (1, 0, 1), (0, 1, 0)]),
        ("1\t2,5\t3,9\n2\t3,1\n", {"format": "adjacency"}, [(1, 2, 5), (1, 3, 9), (2, 3, 1)]),
        ("a: b:0.5\nb:\n", {"format": "adjacency"}, [("a", "b", 0.5)]),
        ("Old Town: b, c d\n", {"format": "adjacency"}, [("Old Town", "b"), ("Old Town", "c d")]),
        ("2 -> 1,3,4\n", {"format": "adjacency"}, [(2, 1), (2, 3), (2, 4)]),
        ("a;b;c\n", {"format": "adjacency"}, [("a", "b"), ("a", "c")]),
        ("a,b\n0,inf\n3,0\n", {"format": "matrix"}, [("b", "a", 3)]),
        (";a;b\na;;1\nb;;\n", {"format": "matrix"}, [("a", "b")]),
        ("from\tto\n1\ta\tb\n2\tb\tc\n3\tc\ta\n", {}, [*map(tuple, ["ab", "bc", "ca"])]),
        ("u\tv\tkm\n1\t5\t6\t2\n2\t6\t7\t3\n3\t7\t5\t4\n", {}, [(5, 6, 2), (6, 7, 3), (7, 5, 4)]),
        ('"7" "9"\n"7" 0 4\n"9" 0 0\n', {"format": "matrix"}, [(7, 9, 4)]),
        ("7 8 9\n7 0 0 4\n8 0 0 0\n9 0 0 0\n", {"format": "matrix"}, [(7, 9, 4)]),
        ('"Roads"\n"from","to"\n"a","b"\n', {}, [("a", "b")]),
        ("| from | to |\n|:---|---|\n| a | b |\n", {}, [("a", "b")]),
        ("from,to\nNA,ZA\n", {"names": True}, [("NA", "ZA")]),
        ("ann 1 2\n", {"format": "adjacency", "names": True}, [("ann", "1"), ("ann", "2")]),
        ("p edge 3 4\ne 1 2\ne 2 3\n", {}, [(1, 2), (2, 3)]),
    ],
)
def test_files_read_as_they_are_meant(saved, content, options, expected):
    assert edges(saved(content), **options) == expected


@pytest.mark.parametrize(
    ("content", "options", "names"),
    [
        ("4 2\n1 2 0.5\n2 3 0.7\n", {}, [1, 2, 3, 4]),
        ("4\n2\n0 1\n1 2\n", {}, [0, 1, 2, 3]),
        ("4 4 2\n1 2\n2 3\n", {}, [1, 2, 3, 4]),
        ("4 2\n1 2\n2 3\n", {"header": True}, [1, 2, 3, 4]),
        ("2 4\n1 2\n2 1\n1 1\n2 2\n", {}, [1, 2]),
    ],
)
def test_a_list_may_begin_with_its_sizes(saved, content, options, names):
    found = formats.read_graph(saved(content), **options)
    assert (found.names, found.edge_count) == (names, 2 if len(names) > 2 else 4)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("from,to,km\na,b,\nb,c,3\n", {}, "line 2: weight '' is missing.*--unweighted"),
        ("from,to,year\n1,2,1999\n", {}, "may be in column year; give --weight-column year"),
        ("1 2 {'time': 3}\n", {}, "--weight-column time"),
        ("from,to,fare\na,b,$5\n", {}, "--weight-column fare"),
        ("from,to,time\na,b,5 min\n", {}, "--weight-column time"),
        ("from,to,toll\n" + "a,b,\n" * 60 + "b,c,5\n", {}, "--weight-column toll"),
        ("Id,Label\n0,Myriel\n1,Napoleon\n", {}, "--source-column"),
        ("a likes b\nb likes c\n", {"weighted": None}, "--source-column"),
        ("a -- b\n", {}, "--source-column 1 --target-column 3"),
        ("3\n0 1 0\n1 0 1\n0 1 0\n", {}, "--format matrix"),
        ("0,1\n0,4\n2,0\n", {"format": "matrix"}, "--header"),
        ("a -> b -> c\n", {"format": "adjacency"}, "no arrows or brackets"),
        ("a\xa0b\n", {"format": "adjacency"}, "use ordinary spaces"),
        ("a: [b, c]\n", {"format": "adjacency"}, "no arrows or brackets"),
        ("X,1,A,B\nY,2,B,C\n", {"weighted": False}, "--source-column and --target-column"),
        ("1 ann bo\n2 bo cy\n", {"weighted": False}, "--source-column"),
        ("1 5 6 2\n2 6 7 3\n3 7 5 1\n", {}, "--source-column"),
        ("from to\n1 5 6\n2 6 7\n", {}, "--source-column"),
        ("from,to,source\n1,2,3\n", {}, "--source-column"),
        ("0,1,2\nann,bo,3\nbo,cy,4\n", {}, "line 1: may be a header or an edge"),
        ("milk #jam\n#jam toast\n", {}, "line 2: '#jam' may be a name or a comment"),
        ("a,b\nb,c # last\n", {}, "line 2: .*may end in a remark"),
        ("source,target,type\na,b,Directed\nb,c,Odd\n", {}, "line 3: type 'Odd'"),
        ("a,b\n1,2\n", {"source_column": "c"}, "no such column; give one of a, b"),
        ("1,2\n", {"source_column": 1, "target_column": 1}, "different columns"),
        ("1,2\n", {"weight_column": 2, "source_column": 1, "target_column": 2}, "column of nodes"),
        ("1,2,3\n", {"weight_column": 3, "weighted": False}, "cannot go with --unweighted"),
        ("p sp 1 0\n", {"weight_column": 3}, "no columns to choose"),
        ("1,2,0,7.5\n2,3,0,9.5\n", {}, "may be in column 3 or 4"),
        ("1 2 1082040961\n", {}, "--weight-column 3"),
        ("source,target,cost,reverse_cost\n1,2,-1,5\n", {}, "cost or reverse_cost"),
        ('"1" 5 6\n"2" 6 7\n"3" 7 5\n', {}, "--source-column"),
        ("from to\n1 5 6\n", {"source_column": "from", "target_column": "to"}, "shorter than"),
        ("Id,Label,side\n0,ann,left\n1,bo,right\n", {}, "--source-column"),
        ("from,km\ninn,2.5\nmill,3\n", {}, "--source-column"),
        ("parent,child\nNA,a\na,b\n", {}, "line 2: node 'NA' may stand for no node.*--names"),
        ("a b 5 c 3\nb c 1\n", {"format": "adjacency"}, "'5' may be a weight.*--names"),
        ("a: b(5), c(3)\n", {"format": "adjacency"}, "may be a weight"),
        ('a,"b,c"\n', {"format": "adjacency"}, "a list"),
        ("0 3\n-1 0\n", {"format": "matrix"}, "line 2: -1 may be a weight or no edge"),
        ("PK\3\4", {}, "a workbook"),
        ("1 2\n", {"format": "csv"}, "format must be one of"),
        ("1: 2,3\n2: 3,1\n", {"format": "adjacency"}, "line 1: may give two neighbours"),
        ("1 2,5 3\n", {"format": "adjacency"}, "line 1: either every neighbour"),
        ("0 1 0\n1 0 1\n", {"format": "matrix"}, "square matrix, not 2 × 3"),
        (",a,b\nb,0,1\na,1,0\n", {"format": "matrix"}, "in the order of the columns"),
        ("<graphml><graph>", {}, "cannot be read as GraphML"),
        ("<graphml><graph/><graph/></graphml>", {}, "several graphs"),
        ("<graphml><graph><edge source='a'/></graph></graphml>", {}, "has no target"),
        ("<NUMBER OF NODES> 2\n", {}, "TNTP, which is not read; the formats are edge lists"),
    ],
)
def test_a_doubt_is_refused_with_the_way_to_settle_it(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        formats.read_edges(saved(content), **options)


@pytest.mark.parametrize(
    ("write", "name"),
    [(nx.write_gml, "GML"), (nx.write_pajek, "Pajek"), (nx.write_gexf, "GEXF")],
)
def test_other_formats_are_named(saved, write, name):
    write(network(), stream := io.BytesIO())
    with pytest.raises(InputError, match=f"looks like {name}"):
        formats.read_graph(saved(stream.getvalue()))


def test_the_result_says_what_was_read(saved):
    found = formats.read_graph(saved("Source,Target,Type,Weight\na,b,Undirected,2\n"))
    assert found.description == "2 nodes, 1 undirected edge, weights from column Weight"
    assert graph.shortest_path(pickle.loads(pickle.dumps(found)), "b", "a").cost == 2
    found = formats.read_graph(saved("from,to,year\n1,2,1999\n"), weighted=None)
    assert (found.weight_type, "--weight-column year" in found.weight_doubt) == (None, True)
    assert formats.read_edges(saved("1 2\n2 3\n")).description == "2 directed edges, no weights"


IDS = st.sampled_from(["1", "2", "11", "12", "21", "15", "25", "101", "102"])
NAMES = st.sampled_from(["a", "b", "a1", "a2", "b1", "n1", "n2", "ann", "bo", "1a", "2a", "node3"])


@settings(max_examples=400)
@given(
    st.sampled_from([IDS, NAMES]).flatmap(lambda it: st.lists(st.tuples(it, it), max_size=4)),
    st.sampled_from(" ,\t"),
)
def test_no_edge_is_taken_for_a_header_unasked(saved, pairs, separator):
    with suppress(InputError):
        found = edges(saved("".join(f"{a}{separator}{b}\n" for a, b in pairs)))
        assert [(str(a), str(b)) for a, b in found] == pairs
