"""Template helpers, available in every template."""

from datetime import datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from django import template
from django.forms import BaseForm, BoundField
from django.template.defaultfilters import date
from django.templatetags.static import static
from django.utils.html import format_html

from lmde_core.report.tables import show
from lmde_core.wording import counted, some
from webapp.common.stale import mark_input

register = template.Library()
register.filter(show)
register.filter(counted)
register.filter(some)
register.simple_tag(mark_input, name="shown")


@register.filter
def when(moment: datetime | None) -> str:
    """page.js puts it in the reader's own zone."""
    if moment is None:
        return ""
    text = date(moment, "j M Y, H:i T")
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(), text)


@register.inclusion_tag("error_summary.html", takes_context=True)
def error_summary(context: template.Context) -> dict[str, Any]:
    """The errors of every form on a page, each with the field that it is about."""
    problems: list[dict[str, object]] = []
    for form in context.flatten().values():
        if isinstance(form, BaseForm):
            problems += [{"error": error} for error in form.non_field_errors()]
            problems += [
                {"error": error, "id": field.auto_id, "label": _label(field)}
                for field in form
                for error in field.errors
            ]
    return {"problems": problems}


def _label(field: BoundField) -> str:
    return str(field.field.widget.attrs.get("aria-label") or field.label)


@register.filter
def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}:{minutes:02}:{rest:02}"
    return f"{minutes}:{rest:02}"


@register.simple_tag(name="plotly_url")
@cache
def plotly_url() -> str:
    return static(f"plotly-{version('plotly')}/plotly.min.js")


@register.filter
def pairs(mapping: dict[str, str]) -> list[tuple[str, str]]:
    """`mapping.items` would give a user's own column named "items"."""
    return list(mapping.items())
