"""The ways that data can travel, each with the config that brings it about and what `auto` then takes."""

from dataclasses import dataclass

import pytest

from . import ACROSS_NODES, ON_ONE_NODE, WITHOUT_SHARED_MEMORY


@dataclass(frozen=True)
class Transport:
    name: str
    config: dict
    algorithms: dict  # on the world

    def assert_served(self, run):
        """The run was clean, and its calls went this way and none to a fallback. A communicator within one
        node, or of one rank, may take shared memory whatever the world does."""
        run.assert_clean()
        run.assert_served(self.algorithms, also=["shared_memory"])


ONE_NODE = Transport("one_node", {}, ON_ONE_NODE)
TWO_NODES = Transport("two_nodes", {"transport": {"pretend_nodes": 2}}, ACROSS_NODES)
NO_SHARED_MEMORY = Transport("no_shared_memory", {"transport": {"shared_memory_bytes": 0}},
                             WITHOUT_SHARED_MEMORY)


def over(*transports):
    """Runs a test once for each transport, given as its argument `transport`."""
    return pytest.mark.parametrize("transport", transports, ids=lambda transport: transport.name)
