"""Pictures of a study's data."""

import numpy as np
import pandas as pd
import pytest

from ccfbench.report.figures.drawing import PAGE_INCHES, styled
from ccfbench.report.study.figures import MOST_CORRELATED
from ccfbench.report.study.pictures import correlations


@pytest.mark.parametrize("count", [8, MOST_CORRELATED + 1])
def test_correlations_with_long_names_fit_the_page_unscaled(count):
    values = np.random.default_rng(0).normal(size=(20, count))
    with styled({}):
        drawing = correlations(pd.DataFrame(values).add_prefix("ratio_to_median_purchase_price_"))
    assert round(drawing.get_figwidth(), 6) <= PAGE_INCHES
    points_per_name = 72 * drawing.axes[0].bbox.height / drawing.dpi / count
    assert points_per_name > 7.5
