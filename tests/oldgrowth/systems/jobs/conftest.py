from functools import partial

import pytest

from tests.oldgrowth.systems.jobs.village import Village


@pytest.fixture
def village(tmp_path):
    return partial(Village, tmp_path)
