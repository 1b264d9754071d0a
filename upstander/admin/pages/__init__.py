"""Pages that stand alone: one file, which runs no script and fetches nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from upstander.domain.views.reports import spell_day
from upstander.domain.views.text import count, spell_duration

_PAGES = Environment(
    loader=PackageLoader(__name__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters.update(
    number="{:,}".format,
    counted=count,
    duration=spell_duration,
    day=spell_day,
    spelt=lambda category: category.replace("_", " ") or "other",
)


def render(template: str, **values: object) -> str:
    return _PAGES.get_template(template).render(values)
