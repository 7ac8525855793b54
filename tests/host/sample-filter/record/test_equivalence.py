# SPDX-License-Identifier: GPL-2.0
"""A filter keeps the same samples live as on a file, on the host's unpatched kernel."""

import pytest

from oracles import equivalence
from support import run


@pytest.mark.parametrize("seed", [1, 2])
def test_page_faults(work, seed):
    equivalence.check_page_faults(lambda argv, **options: run(*argv, **options), work, seed)
