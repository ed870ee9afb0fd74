"""Filling in the page. It has no script and loads nothing, and all text in it is escaped."""

from collections.abc import Sequence

import jinja2

from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.report.closing import heading
from pracrepair.report.exhibits import Exhibits, Series
from pracrepair.runs import Run
from pracrepair.state import State
from pracrepair.system.plain_text import visible

_PLOT_WIDTH, _PLOT_HEIGHT = 560, 140
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("pracrepair.report", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(run: Run, state: State) -> str:
    page = _TEMPLATES.get_template("report.html.jinja").render(
        state=state,
        heading=heading(state),
        usage=ExchangeLog(run.folder).usage,
        kept=lambda name: run.kept(name).decode(),
        exhibits=lambda name: Exhibits.model_validate_json(run.kept(name)),
        points=_points,
    )
    return visible(page)


def _points(series: Series, values: Sequence[float]) -> list[tuple[float, float]]:
    """Where the values lie in a plot that has room for both runs."""
    everything = (*series.before, *series.after)
    low, span = min(everything), (max(everything) - min(everything)) or 1
    step = _PLOT_WIDTH / max(len(series.before) - 1, len(series.after) - 1, 1)
    return [(round(n * step, 1), round(_PLOT_HEIGHT * (1 - (value - low) / span), 1)) for n, value in enumerate(values)]
