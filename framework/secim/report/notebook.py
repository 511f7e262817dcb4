"""A result as HTML tables and figures, for a notebook."""

from base64 import b64encode

from jinja2 import Environment

from secim.report.page import Report
from secim.report.tables import tables_of
from secim.study.result import Result

_TEMPLATE = """
<div class="tex2jax_ignore mathjax_ignore">
{% if result.title %}<p><strong>{{ result.title }}</strong></p>{% endif %}
<p>{{ result.verdict.text }}</p>
<div style="display: flex; flex-wrap: wrap; gap: 1em">
{% for title, svg in figures %}
<img alt="{{ title }}" src="data:image/svg+xml;base64,{{ svg }}" style="background: white">
{% endfor %}
</div>
{% for table in tables %}
<table{% if table.leaky %} style="font-style: italic"{% endif %}>
<caption>{{ table.title }}</caption>
<thead><tr>{% for heading in table.header %}<th>{{ heading }}</th>{% endfor %}</tr></thead>
{% for row in table.rows %}
<tr><th>{{ row[0] }}</th>{% for cell in row[1:] %}<td>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}
</table>
{% endfor %}
<ul>
{% for row in result.results[1:] %}
<li><b>{{ row.name }}</b>: {{ row.error or row.columns | join(", ") or "no column" }}</li>
{% endfor %}
{% for note in result.notes %}<li>Note: {{ note }}</li>{% endfor %}
</ul>
</div>
"""


def as_html(result: Result) -> str:
    """The verdict, figures, tables, selections and notes, with users' text escaped."""
    # Notebooks strip inline SVG from output that they do not trust, but leave images.
    charts = Report(result).charts.values()
    figures = [(chart.title, b64encode(chart.svg.encode()).decode()) for chart in charts]
    template = Environment(autoescape=True, trim_blocks=True).from_string(_TEMPLATE)
    return template.render(result=result, tables=tables_of(result).values(), figures=figures)
