"""The shape of the source: includes point down the architecture's table, and a name means one thing."""

import collections
import graphlib
import re

from harness import SOURCE

ROOT = SOURCE / "src"
TEXTS = {str(path.relative_to(ROOT)): path.read_text() for path in ROOT.rglob("*.[ch]")}
INCLUDES = {name: re.findall(r'^#include "(.+)"', text, re.MULTILINE) for name, text in TEXTS.items()}


def layers():
    table = (SOURCE / "docs/architecture.md").read_text().split("| Directory in `src/` |")[1].split("\n\n")[0]
    return re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE)


def directory_of(name):
    return name.split("/")[0]


def test_includes_point_down_the_table():
    order = layers()
    assert sorted(order) == sorted({directory_of(name) for name in TEXTS})
    assert [(name, header) for name, headers in INCLUDES.items() for header in headers
            if order.index(directory_of(header)) < order.index(directory_of(name))] == []


def test_the_architecture_page_names_only_what_is_there():
    page = (SOURCE / "docs/architecture.md").read_text()
    paths = set(re.findall(rf'[`"]((?:{"|".join(layers())})/[\w/]+\.[ch])[`"]', page))
    assert paths - set(TEXTS) == {"coll/alltoall/backwards.c"}  # the page's example
    name = re.compile(r"\b(?:cs|CS)_\w+")
    assert set(name.findall(page)) - set(name.findall("".join(TEXTS.values()))) == {"cs_algorithm_backwards"}


def test_no_header_comes_to_include_itself():
    assert set(graphlib.TopologicalSorter(INCLUDES).static_order()) == set(TEXTS)


def test_no_modules_include_each_other_in_a_circle():
    """A module is a .c file with its header. CycleError names the circle."""
    modules = collections.defaultdict(set)
    for name, headers in INCLUDES.items():
        modules[name[:-2]] |= {header[:-2] for header in headers} - {name[:-2]}
    assert set(graphlib.TopologicalSorter(modules).static_order()) == {name[:-2] for name in TEXTS}


def test_no_two_headers_declare_one_name():
    declaration = re.compile(r"^(?:typedef .*)?\} (cs_\w+);|^\w[^(\n]*\b(cs_\w+)\(", re.MULTILINE)
    homes = collections.defaultdict(set)
    for name, text in TEXTS.items():
        for type_name, function in declaration.findall(text) if name.endswith(".h") else []:
            homes[type_name or function].add(name)
    assert homes["cs_call"] == {"call/call.h"} and homes["cs_describe"] == {"call/describe.h"}
    assert {name: headers for name, headers in homes.items() if len(headers) > 1} == {}
