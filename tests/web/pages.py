"""A page's form as a browser holds it: what it sends comes from the HTML alone."""

from html.parser import HTMLParser
from urllib.parse import urljoin


class _Forms(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.forms, self._form, self._holder = [], None, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self._form = {"attrs": attrs, "controls": []}
            self.forms.append(self._form)
        elif tag in ("input", "select", "textarea") and self._form:
            self._holder = attrs | {"tag": tag, "options": [], "text": ""}
            self._form["controls"].append(self._holder)
        elif tag == "option" and self._holder:
            self._holder["options"].append(attrs)

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None
        if tag in ("select", "textarea"):
            self._holder = None

    def handle_data(self, data):
        if self._holder:
            self._holder["text"] += data


def _value(control):
    if control["tag"] == "textarea":
        return control["text"].removeprefix("\n").replace("\n", "\r\n")
    if control["tag"] == "select":
        options = control["options"]
        return next((option for option in options if "selected" in option), options[0])["value"]
    if control.get("type") in ("checkbox", "radio"):
        return control.get("value", "on") if "checked" in control else None
    return control.get("value") or ""


class OpenForm:
    """The form of a page that has a field with this name or label."""

    def __init__(self, client, page, having):
        page = client.get(page) if isinstance(page, str) else page
        self.client, self.values = client, {}
        for form in _Forms(page.content.decode()).forms:
            named = [control for control in form["controls"] if "name" in control]
            self.names = {c.get("aria-label"): c["name"] for c in named}
            self.names |= {c["name"]: c["name"] for c in named}
            if having in self.names:
                break
        assert having in self.names
        self.url = urljoin(page.wsgi_request.get_full_path(), form["attrs"].get("action", ""))
        for control in named:
            if _value(control) is not None:
                self.values.setdefault(control["name"], []).append(_value(control))

    def send(self, changes=(), **buttons):
        changed = {self.names[name]: value for name, value in dict(changes).items()}
        return self.client.post(self.url, self.values | changed | buttons)
