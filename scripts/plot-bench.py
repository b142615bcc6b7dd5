#!/usr/bin/python3
"""Sums up runs of `collshim bench --json`: prints a table of each group's ratio, and plots each case's.

Files named PEER.N.json, as scripts/race-peers leaves them, are runs against one peer. With several,
"best" takes each case from the peer whose own median time for it is the least.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from matplotlib import rcParams
from matplotlib.figure import Figure

Case = tuple[str, str]  # its group and its name


@dataclass
class Samples:
    ratios: list[float] = field(default_factory=list)
    library_seconds: list[float] = field(default_factory=list)


Peer = dict[Case, Samples]


def read_peers(paths: list[Path]) -> dict[str, Peer]:
    peers: dict[str, Peer] = defaultdict(lambda: defaultdict(Samples))
    for path in paths:
        try:
            for case in json.loads(path.read_bytes())["cases"]:
                if case["status"] == "mismatch":
                    raise SystemExit(f"{path}: the results of {case['name']} differ")
                if case["status"] == "timed":
                    samples = peers[path.name.split(".")[0]][case["group"], case["name"]]
                    samples.ratios.append(case["ratio"])
                    samples.library_seconds.append(case["library_seconds"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise SystemExit(f"{path}: not the output of `collshim bench --json`: {error}")
    return dict(peers)


def best_of(peers: list[Peer]) -> Peer:
    cases = dict.fromkeys(case for peer in peers for case in peer)
    return {case: min((peer[case] for peer in peers if case in peer),
                      key=lambda samples: median(samples.library_seconds)) for case in cases}


def groups_of(peer: Peer) -> list[str]:
    return list(dict.fromkeys(group for group, _ in peer))


def ratios_in(peer: Peer, group: str) -> dict[str, float]:
    return {name: median(samples.ratios) for (its_group, name), samples in peer.items() if its_group == group}


def print_table(peers: dict[str, Peer], groups: list[str]) -> None:
    print("| Against |", " | ".join(groups), "| Worst case |")
    print("|---" * (len(groups) + 2) + "|")
    for name, peer in peers.items():
        means = [f"{geometric_mean(ratios.values()):.2f}" if (ratios := ratios_in(peer, group)) else ""
                 for group in groups]
        worst, (group, case) = min((median(samples.ratios), case) for case, samples in peer.items())
        print(f"| {name} |", " | ".join(means), f"| {worst:.2f}, {group} {case} |")


def draw(peers: dict[str, Peer], groups: list[str], path: Path) -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "collshim", "font.size": 8})
    cases = {group: list(dict.fromkeys(name for peer in peers.values() for name in ratios_in(peer, group)))
             for group in groups}
    ordered = sorted(groups, key=lambda group: -len(cases[group]))
    rows = [len(cases[group]) + 2 for group in ordered[::2]]
    figure = Figure(figsize=(9, 0.8 + 0.17 * sum(rows)), layout="constrained")
    panels = figure.subplots(len(rows), 2, height_ratios=rows, squeeze=False).flatten()
    for panel, group in zip(panels, ordered):
        for (name, peer), marker in zip(peers.items(), "ox+s^"):
            ratios = ratios_in(peer, group)
            panel.plot(list(ratios.values()), [cases[group].index(case) for case in ratios], marker,
                       markersize=4, label=name)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.set_yticks(range(len(cases[group])), cases[group])
        panel.set(title=group, ylim=(len(cases[group]) - 0.5, -0.5))
        panel.grid(linewidth=0.3)
    for unused in panels[len(ordered):]:
        unused.remove()
    panels[0].legend()
    figure.supxlabel("The library's time over collshim's; right of the line, collshim is faster")
    figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="PEER.N.json")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draws the first peer, and the best")
    given = parser.parse_args()
    peers = read_peers(given.runs)
    if not peers:
        raise SystemExit("no case was timed")
    best = best_of(list(peers.values()))
    first = next(iter(peers))
    extra = {"best": best} if len(peers) > 1 else {}
    print_table(peers | extra, groups_of(best))
    if given.plot:
        draw({first: peers[first]} | extra, groups_of(best), given.plot)


if __name__ == "__main__":
    main()
