"""The links, forms, buttons and fields that a page sends."""

from collections import defaultdict
from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class PageForm:
    attributes: dict = field(default_factory=dict)
    hidden: dict = field(default_factory=dict)
    fields: list = field(default_factory=list)  # the names of those that can be edited
    buttons: list = field(default_factory=list)  # what each adds to the data


class Controls(HTMLParser):
    """`forms` goes by id or place. The controls outside any form are under None."""

    def __init__(self, text):
        super().__init__()
        self.links, self.forms = [], defaultdict(PageForm)
        self._form, self._fieldsets = None, []
        self.feed(text)

    def handle_starttag(self, tag, pairs):
        attributes = {name: value or "" for name, value in pairs}
        name = attributes.get("name")
        if tag == "a":
            self.links.append(attributes["href"])
        elif tag == "form":
            self._form = attributes.get("id", self.getpos())
            self.forms[self._form].attributes = attributes
        elif tag == "fieldset":
            self._fieldsets.append("disabled" in attributes)
        elif tag in ("button", "input", "select", "textarea"):
            if "disabled" in attributes or any(self._fieldsets):
                return
            form = self.forms[attributes.get("form", self._form)]
            if attributes.get("type") == "hidden":
                form.hidden[name] = attributes.get("value", "")
            elif tag == "button" and attributes.get("type") != "button":
                form.buttons.append({name: attributes.get("value", "")} if name else {})
            elif name:
                form.fields.append(name)

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None
        elif tag == "fieldset":
            self._fieldsets.pop()
