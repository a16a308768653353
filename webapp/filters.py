"""Template helpers, available in every template."""

from functools import cache
from importlib.metadata import version

from django import template
from django.templatetags.static import static

from lmde_core.report.tables import show
from lmde_core.wording import counted, some

register = template.Library()
register.filter(show)
register.filter(counted)
register.filter(some)


@register.filter
def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


@register.simple_tag(name="plotly_url")
@cache
def plotly_url() -> str:
    return static(f"plotly-{version('plotly')}/plotly.min.js")


@register.filter
def pairs(mapping: dict[str, str]) -> list[tuple[str, str]]:
    """`mapping.items` would give a user's own column named "items"."""
    return list(mapping.items())
