"""A result as HTML tables, for a notebook."""

from jinja2 import Environment

from secim.errors import join_names
from secim.report.tables import tables_of
from secim.study.result import Result

_TEMPLATE = """
<div class="tex2jax_ignore mathjax_ignore">
{% if result.title %}<p><strong>{{ result.title }}</strong></p>{% endif %}
<p>{{ result.verdict.text }}</p>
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
<li><strong>{{ row.name }}</strong>: {{ row.error or join_names(row.columns) or "no column" }}</li>
{% endfor %}
{% for note in result.notes %}<li>Note: {{ note }}</li>{% endfor %}
</ul>
</div>
"""


def as_html(result: Result) -> str:
    """The verdict, the tables, the selections and the notes, with users' text escaped."""
    template = Environment(autoescape=True, trim_blocks=True).from_string(_TEMPLATE)
    return template.render(result=result, tables=tables_of(result).values(), join_names=join_names)
