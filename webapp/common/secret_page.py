"""Shows a new token or link, which is stored only as a hash."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def show_once(request: HttpRequest, title: str, secret: str, about: str, back: str) -> HttpResponse:
    context = {"title": title, "secret": secret, "about": about, "back": back}
    response = render(request, "secret.html", context)
    response["Cache-Control"] = "no-store"
    return response
