"""Writing the tables of some runs as Markdown, CSV, JSON and plots."""

import csv
import html
import io
import json
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import jinja2

from pracrepair.eval.plans import Plan
from pracrepair.eval.results import ResultsFolder, write_shared
from pracrepair.eval.review import update_review
from pracrepair.eval.scores import SCORES, Cell, Scored, Table, tables
from pracrepair.system.plain_text import spreadsheet_text, visible

# Emphasis, code, formulas, cell borders and links, with the bare addresses that viewers turn into links.
_MARKUP = re.compile(r"[\\`*_~$|\[\]@]|(?<=\])\(|:(?=//)|(?<=www)\.", re.IGNORECASE)


def write_report(folders: Sequence[ResultsFolder], out: Path) -> list[Table]:
    """Write tables.md, tables.json and the folder `tables` under `out`."""
    benchmark = folders[0].heading().benchmark
    published = tomllib.loads(_packaged("published.toml"))
    beside = published.pop("beside").get(benchmark, {})

    def figure(plan: Plan, part: str) -> str | None:
        split, _, within = part.partition(" ")
        found: str | None = beside.get(plan.label, {}).get(split, {}).get(within or "all")
        return found

    ours = tables(_scored(folders), figure)
    every = [*ours, *(Table(**table) for table in published.get(benchmark, ()))]
    sections = [f"# Results on {_markdown_text(Path(benchmark).name)}\n"]
    for table in every:
        name = "tables/" + re.sub(r"\W+", "-", table.title.lower())
        write_shared(out / f"{name}.csv", _csv(table))
        sections.append(markdown(table))
        if SCORES[0] in table.columns:
            write_shared(out / f"{name}.svg", _plot(table))
            sections.append(f"![{table.title}]({name}.svg)\n")
    write_shared(out / "tables.md", "\n".join(sections))
    write_shared(out / "tables.json", json.dumps([asdict(table) for table in every], indent=2))
    return ours


def markdown(table: Table) -> str:
    """Renders a table as Markdown, without the columns that hold nothing."""
    kept = [i for i in range(len(table.columns)) if any(row[i] is not None for row in table.rows)]

    def line(cells: Sequence[Cell]) -> str:
        texts = ("" if cells[i] is None else _markdown_text(str(cells[i])) for i in kept)
        return f"| {' | '.join(texts)} |\n"

    body = "".join(map(line, (table.columns, ["---"] * len(table.columns), *table.rows)))
    return f"## {table.title}\n\n" + (f"{table.note}\n\n" if table.note else "") + body


def _markdown_text(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return visible(html.escape(escaped, quote=False))


def _scored(folders: Iterable[ResultsFolder]) -> list[Scored]:
    runs: dict[str, Scored] = {}
    for folder in folders:
        plan = folder.heading().plan
        label = f"{plan.label} ({folder.path})" if plan.label in runs else plan.label
        runs[label] = Scored(label, plan, folder.results(), update_review(folder))
    return list(runs.values())


def _csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in (table.columns, *table.rows):
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def _plot(table: Table) -> str:
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    names = table.columns[: table.columns.index("Bugs")]
    series = [score for score in SCORES if any(row[score] is not None for row in rows)]
    groups = [
        (" / ".join(str(row[name]) for name in names), row["Bugs"], [row[score] or 0 for score in series])
        for row in rows
    ]
    template = jinja2.Template(_packaged("bars.svg.jinja"), autoescape=True, trim_blocks=True)
    plot: str = template.render(title=table.title, series=series, groups=groups)
    return visible(plot)


def _packaged(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
